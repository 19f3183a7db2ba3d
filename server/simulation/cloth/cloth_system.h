// The system of cloths.
#pragma once

#include "server/simulation/bodies/body_world.h"
#include "server/simulation/cloth/cloth_view.h"

namespace scenecast::scene {

// It comes after the bodies, whose colliders it meets. Its snapshot is a ClothView. A follower
// simulates nothing, and shows its leader's states.
class ClothSystem final : public System {
 public:
  ClothSystem(const Services& services, const BodyWorld& bodies)
      : services_(services), bodies_(bodies) {}

  absl::StatusOr<std::unique_ptr<SystemPlan>> Plan(const PlanContext& context) const override;
  void Apply(const SystemPlan* plan, const StepContext& context) override;
  void Step(StepContext& context) override;
  absl::Status CheckWork() const override;
  bool active() const override { return active_; }
  SystemSnapshotRef Snapshot() override { return View(); }
  Revert BackUp(const SystemPlan* plan) override;

  bool unsaved() override { return saved_ != View(); }
  void Save(bool everything, uint64_t revision, v1::StoredPiece& piece) override;
  void MarkSaved() override { saved_ = View(); }

  void Replicate(bool everything, ReplicatedSimulation& out) override;
  void NotePublished(const Position& /*position*/) override;
  void TakeWarnings(std::vector<std::string>& warnings) override;

 private:
  using Entry = ClothView::Entry;

  void SetState(Entry& entry, physics::ClothState state);
  // Brings each cloth up to date with where its node is.
  void FollowNodes(const StepContext& context);
  void StepOne(const std::string& id, Entry& entry, const StepContext& context);
  void NoteActivity(const StepContext& context);
  const std::shared_ptr<const ClothView>& View();

  const Services& services_;
  const BodyWorld& bodies_;
  std::map<std::string, Entry> cloths_;
  bool active_ = false;
  bool follower_ = false;
  // As in BodyWorld::edits.
  uint64_t collider_edits_ = 0;
  // Of the commit's steps so far. Nothing unless it may be refused.
  std::optional<uint64_t> work_;
  // Those that too many colliders have held still since the last warning.
  std::set<std::string> held_;

  // Null once it is out of date.
  std::shared_ptr<const ClothView> view_ = std::make_shared<const ClothView>();
  std::shared_ptr<const ClothView> saved_ = view_;
  std::shared_ptr<const ClothView> published_ = view_;
};

}  // namespace scenecast::scene
