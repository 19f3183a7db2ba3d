// Easing curves as tables, which vector code can read.
#pragma once

#include <array>

namespace scenecast::sim {

inline constexpr int kEaseSegments = 256;
// The curve at the ends of equal segments, and the last value once more.
using EaseTable = std::array<float, kEaseSegments + 2>;

enum class EaseShape { kQuad, kCubic, kSine, kExpo, kBack, kElastic, kBounce };
enum class EaseEnds { kIn, kOut, kInOut };

const EaseTable& TableOf(EaseShape shape, EaseEnds ends);

// `time` is from 0 to 1, and a null table is linear.
inline float Eased(const EaseTable* table, float time) {
  if (table == nullptr) return time;
  const float place = time * kEaseSegments;
  const int segment = static_cast<int>(place);
  return (*table)[segment] +
         ((*table)[segment + 1] - (*table)[segment]) * (place - static_cast<float>(segment));
}

}  // namespace scenecast::sim
