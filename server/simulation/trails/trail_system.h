// The system of trails.
#pragma once

#include "server/simulation/system.h"
#include "server/simulation/trails/trail_recorder.h"

namespace scenecast::scene {

// It is never active and stores nothing. A snapshot catches up by itself with a clock that runs on.
class TrailSystem final : public System {
 public:
  void Apply(const SystemPlan* plan, const StepContext& context) override;
  void Step(StepContext& context) override;
  bool active() const override { return false; }
  SystemSnapshotRef Snapshot() override;
  Revert BackUp(const SystemPlan* plan) override;

 private:
  void CatchUp(const Finder& find, uint64_t tick);

  TrailRecorder recorder_;
  // Null once the paths have changed.
  SystemSnapshotRef snapshot_;
};

}  // namespace scenecast::scene
