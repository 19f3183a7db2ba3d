#include "server/simulation/trails/trail_system.h"

namespace scenecast::scene {
namespace {

class TrailSnapshot final : public SystemSnapshot {
 public:
  explicit TrailSnapshot(TrailRecorder recorder) : recorder_(std::move(recorder)) {}

  void AddTo(Delta& delta, const Finder& shown) const override {
    recorder_.CatchUp(shown, delta.position.tick);
    delta.trails = recorder_.paths();
  }

  // A view that shows a trail already asks for a frame at each tick.
  bool LooksDifferentFrom(const SystemSnapshot& /*earlier*/) const override { return false; }

 private:
  // Catching up gives the same paths however often it is done.
  mutable TrailRecorder recorder_;
};

}  // namespace

void TrailSystem::CatchUp(const Finder& find, uint64_t tick) {
  if (tick > recorder_.tick() && !recorder_.paths().empty()) snapshot_ = nullptr;
  recorder_.CatchUp(find, tick);
}

void TrailSystem::Apply(const SystemPlan* /*plan*/, const StepContext& context) {
  CatchUp(context.published, context.tick);
  for (const RecordChange& change : context.changes) {
    if (recorder_.NoteChange(context.shown, change, context.revision)) snapshot_ = nullptr;
  }
}

void TrailSystem::Step(StepContext& context) {
  if (!context.nodes_moved) return;
  // Any ticks that it has missed came before the nodes began to move.
  CatchUp(context.changes.empty() ? context.published : context.shown, context.tick - 1);
  CatchUp(context.shown, context.tick);
}

SystemSnapshotRef TrailSystem::Snapshot() {
  if (snapshot_ == nullptr) snapshot_ = std::make_shared<TrailSnapshot>(recorder_);
  return snapshot_;
}

System::Revert TrailSystem::BackUp(const SystemPlan* /*plan*/) {
  return [this, backup = recorder_](const StepContext&) mutable {
    recorder_ = std::move(backup);
    snapshot_ = nullptr;
  };
}

}  // namespace scenecast::scene
