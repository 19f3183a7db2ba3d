#include "server/simulation/trails/trail_system.h"

#include "server/components/drawables/trail.h"
#include "server/components/settings/settings.h"

namespace scenecast::scene {
namespace {

struct TrailPlan : SystemPlan {
  // As in PlanContext.
  const v1::StoredPiece* saved = nullptr;
  bool loading = false;
  bool restores = false;
};

class TrailSnapshot final : public SystemSnapshot {
 public:
  explicit TrailSnapshot(TrailRecorder recorder) : recorder_(std::move(recorder)) {}

  void AddTo(Delta& delta, const Finder& shown) const override {
    recorder_.CatchUp(shown, delta.position.tick);
    delta.trails = recorder_.paths();
  }

  // A view that shows a trail already asks for a frame at each tick.
  bool LooksDifferentFrom(const SystemSnapshot& /*earlier*/) const override { return false; }
  bool HasLiveState(uint64_t tick) const override { return tick > 0 && !recorder_.paths().empty(); }

 private:
  // Catching up gives the same paths however often it is done.
  mutable TrailRecorder recorder_;
};

}  // namespace

void TrailSystem::NoteChange() {
  snapshot_ = nullptr;
  unsaved_.any = unpublished_.any = true;
}

void TrailSystem::CatchUp(const Finder& find, uint64_t tick) {
  if (tick > recorder_.tick() && !recorder_.paths().empty()) NoteChange();
  recorder_.CatchUp(find, tick);
}

absl::StatusOr<std::unique_ptr<SystemPlan>> TrailSystem::Plan(const PlanContext& context) const {
  const Transaction& transaction = context.transaction;
  if (transaction.totals().amounts.Of(kTrailPoints) == 0) return nullptr;
  auto plan = std::make_unique<TrailPlan>();
  plan->saved = context.saved;
  plan->loading = context.loading;
  plan->restores = transaction.live_state() != nullptr;
  // A scene that is loaded works out the rest of each path from its records. That is right only if
  // they have not changed since the paths were stored.
  const auto outdates = [&](const auto& entry) {
    const auto& [key, staged] = entry;
    return unsaved_.since < transaction.position().tick || unsaved_.any ||
           (staged.after != nullptr && staged.after->template Find<Trail>() != nullptr &&
            (!recorder_.paths().contains(key.id) ||
             staged.after->history.created() == transaction.position().revision));
  };
  plan->changes_saved_state =
      plan->restores || (transaction.Find(Key{})->core<Settings>().manual_clock &&
                         std::ranges::any_of(transaction.staged(), outdates));
  return plan;
}

void TrailSystem::Apply(const SystemPlan* plan, const StepContext& context) {
  CatchUp(context.published, context.tick);
  for (const RecordChange& change : context.changes) {
    if (recorder_.NoteChange(context.shown, change, context.revision)) NoteChange();
  }
  const auto* own = static_cast<const TrailPlan*>(plan);
  if (own == nullptr || own->saved == nullptr || own->saved->trails().empty()) return;
  recorder_.Take(*own->saved, context.shown, context.tick);
  NoteChange();
  unsaved_ = {!own->loading, 0};
  unpublished_.since = 0;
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

void TrailSystem::Save(bool everything, uint64_t /*revision*/, v1::StoredPiece& piece) {
  if (everything || unsaved_.any) recorder_.Write(everything ? 0 : unsaved_.since, piece);
}

void TrailSystem::Replicate(bool everything, ReplicatedSimulation& out) {
  if (everything || unpublished_.any)
    recorder_.Write(everything ? 0 : unpublished_.since, out.changes);
}

}  // namespace scenecast::scene
