#include "server/model/scene_clock.h"

#include <cmath>

namespace scenecast::scene {
namespace {

constexpr int64_t kPartsPerTick = 1'000'000'000;
// Lets seven steps of a seventh of a second make 60 ticks, though each is rounded.
constexpr int64_t kSlack = 1000;

}  // namespace

SceneClock SceneClock::AccruedTo(Instant now) const {
  SceneClock later = *this;
  if (running_since_) later.Accrue(Seconds(now - *running_since_).count());
  return later;
}

uint64_t SceneClock::FreeTickAt(Instant now) const { return AccruedTo(now).tick_; }

void SceneClock::SetRunning(bool running, Instant now) {
  if (running == running_since_.has_value()) return;
  *this = AccruedTo(now);
  tick_ = held_at_.value_or(tick_);
  running_since_ = running ? std::optional(now) : std::nullopt;
}

void SceneClock::Step(double seconds) {
  Accrue(seconds);
  if (held_at_) held_at_ = tick_;
}

std::array<double, 2> SceneClock::StepsTo(uint64_t tick, int64_t remainder) const {
  const uint64_t ticks = tick - TickAt({});
  const uint64_t whole_seconds = (ticks - 1) / kTicksPerSecond;
  return {static_cast<double>(whole_seconds),
          (static_cast<double>(ticks - whole_seconds * kTicksPerSecond) +
           static_cast<double>(remainder - remainder_) / kPartsPerTick) /
              kTicksPerSecond};
}

void SceneClock::Accrue(double seconds) {
  const double whole_seconds = std::floor(seconds);
  remainder_ += std::llround((seconds - whole_seconds) * kTicksPerSecond * kPartsPerTick);
  const int64_t ticks = (remainder_ + kSlack) / kPartsPerTick;
  remainder_ -= ticks * kPartsPerTick;
  tick_ += static_cast<uint64_t>(whole_seconds) * kTicksPerSecond + ticks;
}

void SceneClock::SetHeld(bool held, Instant now) {
  held_at_ = held ? std::optional(TickAt(now)) : std::nullopt;
}

std::optional<uint64_t> SceneClock::Owed(Instant now) const {
  return held_at_ && running_since_ ? std::optional(FreeTickAt(now) - *held_at_) : std::nullopt;
}

void SceneClock::Pay(uint64_t ticks, uint64_t forgiven) {
  *held_at_ += ticks;
  // It may have been stopped while they were simulated.
  tick_ = running_since_ ? tick_ - forgiven : *held_at_;
}

double SceneClock::SecondsToNextTick(Instant now) const {
  if (Owed(now) > 0) return 0;
  return (1 - static_cast<double>(AccruedTo(now).remainder_) / kPartsPerTick) / kTicksPerSecond;
}

}  // namespace scenecast::scene
