// A scene's time, in whole ticks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "server/base/time/time_source.h"

namespace scenecast::scene {

inline constexpr int kTicksPerSecond = 60;

// 0 if `tick` is the earlier.
inline double SecondsBetween(uint64_t since, uint64_t tick) {
  return static_cast<double>(tick > since ? tick - since : 0) / kTicksPerSecond;
}

// Not thread-safe.
class SceneClock {
 public:
  explicit SceneClock(uint64_t tick = 0, int64_t remainder = 0)
      : tick_(tick), remainder_(remainder) {}

  // Of a clock that is not running.
  int64_t remainder() const { return remainder_; }
  uint64_t TickAt(Instant now) const { return held_at_ ? *held_at_ : FreeTickAt(now); }

  // Starts or stops following the wall clock. Stopping forgives what is owed.
  void SetRunning(bool running, Instant now);
  // For a clock that is not running. What falls short of a tick carries over.
  void Step(double seconds);
  // The steps that take it to exactly that later tick and remainder, however far off that is.
  std::array<double, 2> StepsTo(uint64_t tick, int64_t remainder) const;

  // While it is held, the ticks that the wall clock brings are owed, and count only once they are
  // paid. So it never shows a tick that has not been simulated.
  void SetHeld(bool held, Instant now);
  bool held() const { return held_at_.has_value(); }
  // Nothing unless it is both held and running.
  std::optional<uint64_t> Owed(Instant now) const;
  // The ticks that are forgiven never happen, so the clock falls behind the wall by that much.
  void Pay(uint64_t ticks, uint64_t forgiven);
  // 0 if one is owed.
  double SecondsToNextTick(Instant now) const;

 private:
  uint64_t FreeTickAt(Instant now) const;
  SceneClock AccruedTo(Instant now) const;
  void Accrue(double seconds);

  // At `running_since_`. Forgiving may take it below 0, and it then wraps.
  uint64_t tick_;
  // In billionths of a tick. It may be slightly negative.
  int64_t remainder_;
  std::optional<Instant> running_since_;
  std::optional<uint64_t> held_at_;
};

}  // namespace scenecast::scene
