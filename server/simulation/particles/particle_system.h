// The system of emitters and effects.
#pragma once

#include "server/simulation/particles/particle_world.h"
#include "server/simulation/system.h"

namespace scenecast::scene {

struct ParticleSnapshot final : SystemSnapshot {
  explicit ParticleSnapshot(std::shared_ptr<const ParticleView> view) : view(std::move(view)) {}

  void AddTo(Delta& delta, const Finder& /*shown*/) const override { delta.particles = view; }
  bool LooksDifferentFrom(const SystemSnapshot& earlier) const override;

  // Null if there are no emitters.
  const std::shared_ptr<const ParticleView> view;
};

// It stores nothing: a scene that is loaded starts its emitters again. A follower simulates its own
// particles, from its leader's spawns and controls.
class ParticleSystem final : public System {
 public:
  explicit ParticleSystem(const Services& services)
      : limits_(services.limits), world_(services.limits) {}

  ParticleWorld& world() { return world_; }

  absl::StatusOr<std::unique_ptr<SystemPlan>> Plan(const PlanContext& context) const override;
  void Apply(const SystemPlan* plan, const StepContext& context) override;
  void Step(StepContext& context) override;
  bool active() const override { return world_.active(); }
  SystemSnapshotRef Snapshot() override;
  Revert BackUp(const SystemPlan* plan) override;

  void Replicate(const SystemPlan* plan, ReplicatedSimulation& out) override;
  void ReplicateAll(ReplicatedSimulation& out) override;
  void PublishEvents(const Position& position) override { world_.PublishEvents(position); }
  uint64_t memory_bytes() override;

 private:
  const Limits& limits_;
  ParticleWorld world_;
  const SystemSnapshotRef empty_ = std::make_shared<ParticleSnapshot>(nullptr);
};

}  // namespace scenecast::scene
