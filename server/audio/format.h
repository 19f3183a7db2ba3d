// The form of mixed sound: floats, with the left and the right channel in turn.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "server/model/scene_clock.h"

namespace scenecast::audio {

// In frames a second. A frame has a sample for each channel.
inline constexpr int kRate = 48000;
inline constexpr int kFramesPerTick = kRate / scene::kTicksPerSecond;
// An amplitude below what 16 bits can hold.
inline constexpr float kInaudible = 1e-5F;

// The sound of one tick.
using Block = std::array<float, size_t{2} * kFramesPerTick>;

inline bool IsSilent(std::span<const float> samples) {
  return std::ranges::all_of(samples, [](float sample) { return std::abs(sample) < kInaudible; });
}

}  // namespace scenecast::audio
