#include "server/scene/past_scene.h"

#include "server/components/settings/settings.h"
#include "server/history/seek.h"
#include "server/model/field_rules.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// The present needs no store, so every scene has that one moment.
FoundMoment PresentOf(Scene& scene) {
  auto [snapshot, live] = scene.SnapshotWithLiveState();
  FoundMoment found{
      {.records = std::move(snapshot.changes)}, snapshot.position.tick, snapshot.position.tick};
  *found.state.head.mutable_position() = ToProto(snapshot.position);
  found.state.head.set_clock_remainder(live.clock_remainder());
  found.state.extras.simulation.Swap(live.mutable_simulation());
  *found.state.head.mutable_last_edit() =
      scene.WithWorkingState([](const WorkingState& state) { return state.published.last_edit(); });
  return found;
}

bool Names(const v1::Moment& moment, const Position& position) {
  return moment.revision() == position.revision &&
         (moment.epoch() == 0 || moment.epoch() == position.epoch) &&
         (!moment.has_tick() || moment.tick() == position.tick);
}

absl::StatusOr<FoundMoment> FindMoment(Scene& scene, const v1::Moment& moment) {
  RETURN_IF_ERROR(wire::InField("moment", CheckFields(moment)));
  if (Names(moment, scene.position())) {
    FoundMoment found = PresentOf(scene);
    if (Names(moment, PositionOf(found.state.head.position()))) return found;
  }
  if (const uint64_t latest = scene.position().revision; moment.revision() > latest) {
    return wire::FieldError(
        v1::REASON_REVISION_GONE, "moment.revision",
        fmt::format("is {}, but the scene's latest revision is {}", moment.revision(), latest));
  }
  if (const absl::Status stores = CheckStoresHistory(scene.persistence(), scene.services());
      !stores.ok()) {
    return wire::FieldError(v1::REASON_REVISION_GONE, "moment",
                            fmt::format("is in the past, and {}; the oldest revision left is {}",
                                        std::string(stores.message()), scene.position().revision));
  }
  ASSIGN_OR_RETURN(const auto segments,
                   SegmentList::Open(scene.persistence(), scene.published(), scene.services()));
  return Seek(*segments, moment, scene.services());
}

}  // namespace

absl::StatusOr<std::unique_ptr<PastScene>> PastScene::Load(Scene& present,
                                                           const v1::Moment& moment) {
  ASSIGN_OR_RETURN(FoundMoment found, FindMoment(present, moment));
  RETURN_IF_ERROR(MemoryBudget::Account(present.services().scene_memory)
                      .Resize(TotalsOf(found.state.records).EstimatedBytes()));
  auto past = std::make_unique<PastScene>();
  past->scene_ = std::make_shared<Scene>(present.name(), 0, present.services());
  past->same_state_until_ = found.same_state_until;
  RETURN_IF_ERROR(past->scene_->Load(std::move(found.state)));
  RETURN_IF_ERROR(past->RunClockTo(found.tick));
  return past;
}

PastScene::~PastScene() {
  if (scene_ != nullptr) scene_->Close(absl::CancelledError("its call has ended")).IgnoreError();
}

absl::StatusOr<bool> PastScene::RunClockTo(const v1::Moment& moment) {
  const Position position = scene_->position();
  if (!moment.has_tick() || !Names(moment, {position.epoch, position.revision, moment.tick()}) ||
      moment.tick() < position.tick || moment.tick() > same_state_until_)
    return false;
  RETURN_IF_ERROR(RunClockTo(moment.tick()));
  return true;
}

absl::Status PastScene::RunClockTo(uint64_t tick) {
  // A realtime scene is saved more often than this, also if the flag was once higher. A longer gap
  // is history that was not kept, and could take hours to simulate.
  const uint64_t most_seconds =
      std::max<uint64_t>(30, 2 * scene_->services().limits.volatile_save_seconds);
  const uint64_t most_ticks = scene_->lookup().find({})->core<Settings>().manual_clock
                                  ? UINT64_MAX
                                  : most_seconds * kTicksPerSecond;
  return wire::InContext("moment", scene_->RunClockTo(tick, most_ticks));
}

Checkpoint ContentOf(Scene& scene, bool live) {
  auto [snapshot, live_state] =
      live ? scene.SnapshotWithLiveState()
           : std::pair(scene.published().Snapshot(), v1::StoredLiveState());
  Checkpoint content{.records = std::move(snapshot.changes)};
  *content.info.mutable_position() = ToProto(snapshot.position);
  if (live) content.live_state = std::make_shared<const v1::StoredLiveState>(std::move(live_state));
  return content;
}

absl::StatusOr<Checkpoint> ContentAt(Scene& present, const v1::Moment& moment, bool live) {
  ASSIGN_OR_RETURN(const auto past, PastScene::Load(present, moment));
  return ContentOf(*past->scene(), live);
}

}  // namespace scenecast::scene
