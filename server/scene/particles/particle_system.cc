#include "server/scene/particles/particle_system.h"

#include <atomic>

#include "server/limits/call_scope.h"
#include "server/scene/scene_clock.h"

namespace scenecast::scene {
namespace {

// Nested scales can carry a node to where no float could follow.
constexpr double kFarthest = 1e15;

// An emitter that has been moved from has no design.
bool IsSame(const Cue& running, const Cue& cue) {
  return running.design != nullptr && running.effect == cue.effect &&
         (cue.effect.empty() || running.design->name == cue.design->name);
}

void RefreshCloud(ParticleSystem::Running& running) {
  static std::atomic<uint64_t> clouds_made = 0;
  if (std::exchange(running.cloud_version, running.emitter.version()) == running.emitter.version())
    return;
  auto& clouds = running.clouds;
  const auto unshared = [](const auto& cloud) { return cloud.use_count() == 1; };
  running.cloud = std::ranges::find_if(clouds, unshared) - clouds.begin();
  if (running.cloud == clouds.size()) clouds.push_back(std::make_shared<sim::SpriteCloud>());
  // The count is read with no ordering, and the last reader's reads must come before our writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  sim::MakeSprites(running.emitter, *clouds[running.cloud]);
  running.cloud_number = ++clouds_made;
}

}  // namespace

double Cue::SecondsInATick() const {
  return std::min(time_scale * design->emission.time_scale, 100.0) / kTicksPerSecond;
}

void AddCues(const Effect& effect, const Cue& common, Cues& cues) {
  for (const DesignRef& design : effect) {
    Cue& cue = cues.emplace_back(common);
    cue.design = design;
    cue.context.seed =
        sim::Derive(common.context.seed, design->seed.value_or(SeedOf(design->name)));
  }
}

uint32_t SeedOf(const std::string& name) {
  uint32_t seed = 0;
  for (const char c : name) seed = sim::Derive(seed, static_cast<uint8_t>(c));
  return seed;
}

void ParticleSystem::Follow(const Finder& find, uint64_t tick) {
  if (anchor_.follows) lineage_ = Lineage(find, anchor_.node);
  Place(tick);
}

void ParticleSystem::MoveTo(const glm::dvec3& offset, uint64_t tick) {
  anchor_.offset = offset;
  Place(tick);
}

sim::Pose ParticleSystem::PoseOf(const Cue& cue) const {
  const sim::Pose& own = cue.design->pose;
  return {pose_.position + pose_.rotation * own.position * double{cue.context.scale},
          pose_.rotation * own.rotation};
}

void ParticleSystem::Place(uint64_t tick) {
  const sim::Pose node = lineage_.PoseAt(tick);
  if (glm::length(node.position + anchor_.offset) < kFarthest)
    pose_.position = node.position + anchor_.offset;
  pose_.rotation = anchor_.rotation.value_or(node.rotation);
  for (Running& running : emitters_) {
    const sim::Pose pose = PoseOf(running.cue);
    running.emitter.Place(pose.position, pose.rotation);
    // It may stand idle for many ticks, and must not lay all that way when it starts again.
    if (running.emitter.finished()) running.emitter.Jump();
  }
}

void ParticleSystem::Play(const Cues& cues, double most_prewarm_seconds) {
  std::vector<Running> earlier = std::exchange(emitters_, {});
  for (const Cue& cue : cues) {
    const sim::Pose pose = PoseOf(cue);
    const auto same = std::ranges::find_if(
        earlier, [&](const Running& running) { return IsSame(running.cue, cue); });
    if (same != earlier.end()) {
      Running& kept = emitters_.emplace_back(std::move(*same));
      kept.cue = cue;
      kept.emitter.Configure(cue.design, cue.context);
      kept.emitter.Place(pose.position, pose.rotation);
      continue;
    }
    emitters_.push_back({cue, sim::Emitter(cue.design, cue.context, pose.position, pose.rotation)});
    const int64_t ticks = std::llround(
        std::min<double>(cue.design->emission.prewarm, most_prewarm_seconds) * kTicksPerSecond);
    for (int64_t i = 0; i < ticks && CheckCancelled().ok(); ++i)
      emitters_.back().emitter.Step(1.0 / kTicksPerSecond, nullptr);
  }
}

const Cue* ParticleSystem::Playing(const Cue& cue) const {
  const auto found = std::ranges::find_if(
      emitters_, [&](const Running& running) { return IsSame(running.cue, cue); });
  return found == emitters_.end() ? nullptr : &found->cue;
}

bool ParticleSystem::finished() const {
  return std::ranges::all_of(emitters_,
                             [](const Running& running) { return running.emitter.finished(); });
}

void ParticleSystem::AddTo(ParticleView& view) {
  const size_t first = view.size();
  assets::Bounds bounds;
  for (Running& running : emitters_) {
    const sim::Emitter& emitter = running.emitter;
    view.push_back({id_, running.cue.effect, running.cue.design,
                    static_cast<uint32_t>(emitter.pool().size()), emitter.emitting(), anchor_.node,
                    anchor_.layers, emitter.origin(), emitter.rotation()});
    if (emitter.pool().size() == 0) continue;
    RefreshCloud(running);
    const std::shared_ptr<sim::SpriteCloud>& cloud = running.clouds[running.cloud];
    if (cloud->sprites.empty()) continue;
    view.back().cloud = cloud;
    view.back().cloud_number = running.cloud_number;
    bounds.Add(emitter.origin() + glm::dvec3(cloud->min));
    bounds.Add(emitter.origin() + glm::dvec3(cloud->max));
  }
  for (size_t i = first; i < view.size(); ++i) view[i].bounds = bounds;
}

}  // namespace scenecast::scene
