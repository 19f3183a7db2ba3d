// A scene's time, in whole ticks.
#pragma once

#include <cstdint>
#include <optional>

#include "server/limits/time_source.h"

namespace scenecast::scene {

inline constexpr int kTicksPerSecond = 60;

// Not thread-safe.
class SceneClock {
 public:
  uint64_t TickAt(Instant now) const;

  // Starts or stops following the wall clock.
  void SetRunning(bool running, Instant now);

  // What falls short of a tick carries over.
  void Step(double seconds);

 private:
  uint64_t tick_ = 0;
  // In billionths of a tick. It may be slightly negative.
  int64_t remainder_ = 0;
  std::optional<Instant> running_since_;
};

}  // namespace scenecast::scene
