#include "server/scene/scene_clock.h"

#include <cmath>

namespace scenecast::scene {
namespace {

constexpr int64_t kPartsPerTick = 1'000'000'000;
// Lets seven steps of a seventh of a second make 60 ticks, though each is rounded.
constexpr int64_t kSlack = 1000;

}  // namespace

uint64_t SceneClock::TickAt(Instant now) const {
  SceneClock paused = *this;
  paused.SetRunning(false, now);
  return paused.tick_;
}

void SceneClock::SetRunning(bool running, Instant now) {
  if (running == running_since_.has_value()) return;
  if (running_since_) Step(Seconds(now - *running_since_).count());
  running_since_ = running ? std::optional(now) : std::nullopt;
}

void SceneClock::Step(double seconds) {
  const double whole_seconds = std::floor(seconds);
  remainder_ += std::llround((seconds - whole_seconds) * kTicksPerSecond * kPartsPerTick);
  const int64_t ticks = (remainder_ + kSlack) / kPartsPerTick;
  remainder_ -= ticks * kPartsPerTick;
  tick_ += static_cast<uint64_t>(whole_seconds) * kTicksPerSecond + ticks;
}

}  // namespace scenecast::scene
