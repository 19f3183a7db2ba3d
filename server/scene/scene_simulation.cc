// The parts of Scene that run its bodies and particles.

#include "server/scene/commit_job.h"
#include "server/scene/scene.h"
#include "server/scene/settings.h"

namespace scenecast::scene {
namespace {

// A realtime clock that is further behind than this much work slows down.
constexpr double kLongestCatchUpSeconds = 0.05;

bool ShowsAny(const std::shared_ptr<const ParticleView>& view) {
  return view != nullptr && std::ranges::any_of(*view, [](const EmitterView& emitter) {
           return emitter.cloud != nullptr;
         });
}

bool AnyMoved(const BodyView& earlier, const BodyView& later) {
  bool moved = false;
  later.CompareWith(
      earlier, [&](const std::string&, const BodyState* before, const BodyState* after) {
        moved = moved || before == nullptr || after == nullptr || before->pose != after->pose;
      });
  return moved;
}

}  // namespace

absl::Status Scene::RunSystems(Applied& applied) {
  absl::flat_hash_map<Key, const RecordRef*> written;
  const Finder find = [&](const Key& key) {
    // Most scenes simulate nothing, and never ask.
    for (size_t i = written.size(); i < applied.changes.size(); ++i)
      written[applied.changes[i].key] = &applied.changes[i].after;
    const auto found = written.find(key);
    return found != written.end() ? *found->second : head_.Find(key);
  };
  const uint64_t start = position().tick;
  const uint64_t end = applied.steps.empty() ? start : applied.response.position().tick();
  applied.simulated = true;
  bodies_.Apply(applied.bodies, find, start, revision_);
  const Finder shown = bodies_.Showing(find);
  particles_.Apply(applied.plan, {shown}, start);
  if (end > start) applied.trails = TrailsForTicks();
  for (size_t i = 0; applied.trails && i < applied.changes.size(); ++i)
    applied.trails->NoteChange(shown, applied.changes[i].key,
                               applied.response.position().revision());
  for (uint64_t next = start + 1; next <= end && Simulating() && CheckCancelled().ok(); ++next)
    RunTick(find, next, applied.trails);
  return CheckCancelled();
}

std::optional<TrailRecorder> Scene::TrailsForTicks() {
  if (!bodies_.active()) return std::nullopt;
  const std::lock_guard lock(state_mutex_);
  trails_.CatchUp(ShownLocked(), PositionLocked().tick);
  return trails_;
}

void Scene::RunTick(const Finder& find, uint64_t tick, std::optional<TrailRecorder>& trails) {
  if (bodies_.active()) {
    bodies_.Step(find, tick);
    const Finder shown = bodies_.Showing(find);
    particles_.Follow(shown, tick);
    trails->CatchUp(shown, tick);
  }
  if (particles_.active()) particles_.Step(tick);
}

void Scene::PublishEvents(const Position& position) {
  state_changed_.notify_all();
  particles_.PublishEvents(position);
  bodies_.contacts().Publish(position);
}

std::optional<double> Scene::Simulate() {
  const Instant start = services_.now();
  const auto owed = [&]() -> std::optional<uint64_t> {
    const std::lock_guard lock(state_mutex_);
    return closed_.ok() ? clock_.Owed(services_.now()) : std::nullopt;
  };
  // Most scenes simulate nothing, and their commits must not have to take turns with this.
  if (!owed()) return std::nullopt;
  const std::lock_guard commit_lock(commit_mutex_);
  const std::optional<uint64_t> ticks = owed();
  if (!ticks) return std::nullopt;
  if (*ticks > 0) {
    const uint64_t tick = position().tick;
    const Finder find = [this](const Key& key) { return head_.Find(key); };
    std::optional<TrailRecorder> trails = TrailsForTicks();
    uint64_t done = 0;
    do {
      RunTick(find, tick + ++done, trails);
    } while (done < *ticks && services_.now() < After(start, kLongestCatchUpSeconds));
    std::shared_ptr<const ParticleView> view = particles_.View();
    std::shared_ptr<const BodyView> bodies = bodies_.View();
    const bool visible =
        ShowsAny(view) || ShowsAny(particle_view_) || AnyMoved(*body_view_, *bodies);
    Position position;
    {
      const std::lock_guard lock(state_mutex_);
      std::swap(particle_view_, view);
      std::swap(body_view_, bodies);
      if (trails) std::swap(trails_, *trails);
      clock_.Pay(done, *ticks - done);
      clock_.SetHeld(Simulating(), services_.now());
      position = PositionLocked();
      RelayLocked(nullptr, {}, tick);
    }
    PublishEvents(position);
    if (visible) Notify(position);
  }
  const std::lock_guard lock(state_mutex_);
  return clock_.SecondsToNextTick(services_.now());
}

v1::ParticleCounts Scene::CountParticles() const {
  std::unique_lock lock(state_mutex_);
  const std::shared_ptr<const ParticleView> view = particle_view_;
  const Position position = PositionLocked();
  lock.unlock();
  return view != nullptr ? CountsOf(*view, position) : CountsOf({}, position);
}

absl::StatusOr<std::shared_ptr<ParticleWatch>> Scene::WatchParticles(
    const v1::ParticleFilter& filter) {
  auto watch = std::make_shared<ParticleWatch>(filter, services_.limits.max_waiting_events);
  const std::lock_guard lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  RETURN_IF_ERROR(particles_.AddWatch(watch));
  watch->Publish(position());
  return watch;
}

}  // namespace scenecast::scene
