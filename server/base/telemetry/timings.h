// How long each stage of the server's work takes.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "server/base/time/time_source.h"

namespace scenecast::telemetry {

// Thread-safe.
class Histogram {
 public:
  // Seconds. One more bucket has what is above the last.
  static constexpr std::array<double, 12> kBounds = {1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.02,
                                                     0.04, 0.1,  0.3,  1,    3,    10};

  void Add(Instant::duration time) {
    ++buckets_.at(std::ranges::lower_bound(kBounds, Seconds(time).count()) - kBounds.begin());
    nanoseconds_ += std::chrono::nanoseconds(time).count();
  }

  // Of this bucket and those below it.
  uint64_t CountUpTo(size_t bucket = kBounds.size()) const {
    uint64_t count = 0;
    for (size_t i = 0; i <= bucket; ++i) count += buckets_.at(i);
    return count;
  }
  uint64_t microseconds() const { return nanoseconds_ / 1000; }

 private:
  std::array<std::atomic<uint64_t>, kBounds.size() + 1> buckets_{};
  std::atomic<uint64_t> nanoseconds_ = 0;
};

// docs/operations/monitoring.md says what each covers.
struct Timings {
  Histogram commit;
  Histogram save;
  Histogram queue;
  Histogram render;
  Histogram encode;
  Histogram delivery;

  std::array<std::pair<const char*, const Histogram*>, 6> ByName() const {
    return {{{"commit", &commit},
             {"save", &save},
             {"queue", &queue},
             {"render", &render},
             {"encode", &encode},
             {"delivery", &delivery}}};
  }
};

}  // namespace scenecast::telemetry
