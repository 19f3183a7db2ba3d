#include "server/simulation/particles/emitter_group.h"

#include <atomic>

#include "server/base/call/call_scope.h"
#include "server/model/scene_clock.h"

namespace scenecast::scene {
namespace {

// An emitter that has been moved from has no design.
bool IsSame(const EmitterSpec& running, const EmitterSpec& spec) {
  return running.design != nullptr && running.effect == spec.effect &&
         (spec.effect.empty() || running.design->name == spec.design->name);
}

void RefreshCloud(EmitterGroup::Running& running) {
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

double EmitterSpec::SecondsInATick() const {
  return std::min(time_scale * design->emission.time_scale, 100.0) / kTicksPerSecond;
}

void AddSpecs(const Effect& effect, const EmitterSpec& common, EmitterSpecs& specs) {
  for (const DesignRef& design : effect) {
    EmitterSpec& spec = specs.emplace_back(common);
    spec.design = design;
    spec.context.seed =
        sim::Derive(common.context.seed, design->seed.value_or(SeedOf(design->name)));
  }
}

uint32_t SeedOf(const std::string& name) {
  uint32_t seed = 0;
  for (const char c : name) seed = sim::Derive(seed, static_cast<uint8_t>(c));
  return seed;
}

sim::Pose EmitterGroup::PoseOf(const EmitterSpec& spec) const {
  const sim::Pose& own = spec.design->pose;
  return {pose_.position + pose_.rotation * own.position * double{spec.context.scale},
          pose_.rotation * own.rotation};
}

void EmitterGroup::Place(const sim::Pose& node) {
  pose_.position = node.position + anchor_.offset;
  pose_.rotation = anchor_.rotation.value_or(node.rotation);
  for (Running& running : emitters_) {
    const sim::Pose pose = PoseOf(running.spec);
    running.emitter.Place(pose.position, pose.rotation);
    // It may stand idle for many ticks, and must not lay all that way when it starts again.
    if (running.emitter.finished()) running.emitter.Jump();
  }
}

void EmitterGroup::Play(const EmitterSpecs& specs, double most_prewarm_seconds,
                        const sim::EmitterSurroundings& around) {
  std::vector<Running> earlier = std::exchange(emitters_, {});
  for (const EmitterSpec& spec : specs) {
    const sim::Pose pose = PoseOf(spec);
    const auto same = std::ranges::find_if(
        earlier, [&](const Running& running) { return IsSame(running.spec, spec); });
    if (same != earlier.end()) {
      Running& kept = emitters_.emplace_back(std::move(*same));
      kept.spec = spec;
      kept.emitter.Configure(spec.design, spec.context);
      kept.emitter.Place(pose.position, pose.rotation);
      continue;
    }
    emitters_.push_back(
        {spec, sim::Emitter(spec.design, spec.context, pose.position, pose.rotation)});
    const int64_t ticks = std::llround(
        std::min<double>(spec.design->emission.prewarm, most_prewarm_seconds) * kTicksPerSecond);
    for (int64_t i = 0; i < ticks && CheckCancelled().ok(); ++i)
      emitters_.back().emitter.Step(1.0 / kTicksPerSecond, around);
  }
}

const EmitterSpec* EmitterGroup::Playing(const EmitterSpec& spec) const {
  const auto found = std::ranges::find_if(
      emitters_, [&](const Running& running) { return IsSame(running.spec, spec); });
  return found == emitters_.end() ? nullptr : &found->spec;
}

EmitterSpecs EmitterGroup::specs() const {
  EmitterSpecs specs;
  for (const Running& running : emitters_) specs.push_back(running.spec);
  return specs;
}

bool EmitterGroup::finished() const {
  return std::ranges::all_of(emitters_,
                             [](const Running& running) { return running.emitter.finished(); });
}

void EmitterGroup::AddTo(ParticleView& view) {
  const size_t first = view.size();
  assets::Bounds bounds;
  for (Running& running : emitters_) {
    const sim::Emitter& emitter = running.emitter;
    view.push_back({id_, running.spec.effect, running.spec.design,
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

void EmitterGroup::DropClouds() {
  for (Running& running : emitters_) {
    running.clouds.clear();
    running.cloud_version.reset();
  }
}

}  // namespace scenecast::scene
