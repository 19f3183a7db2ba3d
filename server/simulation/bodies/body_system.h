// The system of colliders, bodies and joints.
#pragma once

#include "server/simulation/bodies/body_world.h"
#include "server/simulation/system.h"

namespace scenecast::scene {

// Its snapshot is a BodyView. A follower simulates none, and shows its leader's.
class BodySystem final : public System {
 public:
  explicit BodySystem(const Services& services) : services_(services), world_(services.limits) {}

  BodyWorld& world() { return world_; }

  absl::StatusOr<std::unique_ptr<SystemPlan>> Plan(const PlanContext& context) const override;
  void Apply(const SystemPlan* plan, const StepContext& context) override;
  void Step(StepContext& context) override;
  bool active() const override { return world_.active(); }
  RecordRef Shown(const Key& key, const RecordRef& record) const override {
    return world_.Shown(key, record);
  }
  SystemSnapshotRef Snapshot() override { return world_.View(); }
  Revert BackUp(const SystemPlan* plan) override;

  bool unsaved() override {
    return saved_ != world_.View() || saved_assemblies_ != world_.joints().assemblies();
  }
  void Save(bool everything, uint64_t revision, v1::StoredPiece& piece) override;
  void MarkSaved() override;

  void Replicate(bool /*everything*/, ReplicatedSimulation& out) override {
    out.bodies = world_.View();
  }
  void NotePublished(const Position& position) override { world_.contacts().Publish(position); }
  void TakeWarnings(std::vector<std::string>& warnings) override;

 private:
  void Load(const v1::StoredPiece& piece, const StepContext& context);
  void SaveJoints(bool everything, v1::StoredPiece& piece) const;

  const Services& services_;
  BodyWorld world_;
  std::shared_ptr<const BodyView> saved_ = world_.View();
  JointSet::Entries saved_joints_;
  uint64_t saved_assemblies_ = 0;
  // In any one tick since the last warning.
  size_t most_frozen_ = 0;
};

}  // namespace scenecast::scene
