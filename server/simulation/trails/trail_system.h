// The system of trails.
#pragma once

#include "server/simulation/system.h"
#include "server/simulation/trails/trail_recorder.h"

namespace scenecast::scene {

// It is never active. A snapshot catches up by itself with a clock that runs on.
class TrailSystem final : public System {
 public:
  absl::StatusOr<std::unique_ptr<SystemPlan>> Plan(const PlanContext& context) const override;
  void Apply(const SystemPlan* plan, const StepContext& context) override;
  void Step(StepContext& context) override;
  bool active() const override { return false; }
  SystemSnapshotRef Snapshot() override;
  Revert BackUp(const SystemPlan* plan) override;

  bool unsaved() override { return unsaved_.any; }
  void Save(bool everything, uint64_t revision, v1::StoredPiece& piece) override;
  void MarkSaved() override { unsaved_.Clear(recorder_); }
  void Replicate(bool everything, ReplicatedSimulation& out) override;
  void NotePublished(const Position& /*position*/) override { unpublished_.Clear(recorder_); }

 private:
  // What the paths have gained.
  struct Changes {
    bool any = false;
    uint64_t since = 0;

    void Clear(const TrailRecorder& recorder) {
      if (std::exchange(any, false)) since = recorder.tick();
    }
  };

  void CatchUp(const Finder& find, uint64_t tick);
  void NoteChange();

  TrailRecorder recorder_;
  // Null once the paths have changed.
  SystemSnapshotRef snapshot_;
  Changes unsaved_;
  Changes unpublished_;
};

}  // namespace scenecast::scene
