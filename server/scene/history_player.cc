#include "server/scene/history_player.h"

#include "server/components/animation/stored_motion.h"
#include "server/transaction/record_difference.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// With all its records.
ReplicationStep StepTo(Scene& past) {
  return past.WithWorkingState([](WorkingState& state) {
    const Position position = state.published.position();
    return ReplicationStep{.changes = state.published.Snapshot().changes,
                           .simulation = state.simulation.Replicate(/*everything=*/true),
                           .start = position.tick,
                           .reached = position,
                           .timestamp = TimestampOf(state.published.last_edit())};
  });
}

std::string MotionOf(const Record& record) {
  v1::StoredChange motion;
  WriteMotion(record, motion);
  return motion.SerializeAsString();
}

// Leaves in `records` what differs from `shown`, with null for those that are gone.
void KeepDifferences(const Records& shown, Records& records) {
  RecordTable earlier(shown.begin(), shown.end());
  std::erase_if(records, [&](const auto& entry) {
    const auto found = earlier.extract(entry.first);
    if (found.empty()) return false;
    const Record& before = *found.mapped();
    const Record& after = *entry.second;
    return before.history.created() == after.history.created() &&
           SameContent(entry.first.kind, before, after) && MotionOf(before) == MotionOf(after);
  });
  for (const auto& entry : earlier) records.emplace_back(entry.first, nullptr);
}

}  // namespace

absl::StatusOr<std::unique_ptr<HistoryPlayer>> HistoryPlayer::Open(std::shared_ptr<Scene> present,
                                                                   const v1::Moment& moment) {
  auto player = std::make_unique<HistoryPlayer>();
  ASSIGN_OR_RETURN(player->past_, PastScene::Load(*present, moment));
  player->shown_ = std::make_shared<Scene>(present->name(), 0, present->services());
  player->present_ = std::move(present);
  RETURN_IF_ERROR(
      player->shown_->replication_sink().Start(nullptr, StepTo(*player->past_->scene())));
  return player;
}

HistoryPlayer::~HistoryPlayer() {
  if (shown_ != nullptr) shown_->Close(absl::CancelledError("its view has ended")).IgnoreError();
}

absl::Status HistoryPlayer::AdvanceTo(const v1::Moment& moment) {
  std::unique_ptr<PastScene> past = std::move(past_);
  ASSIGN_OR_RETURN(const bool same_records, past != nullptr ? past->RunClockTo(moment) : false);
  if (!same_records) {
    past = nullptr;
    ASSIGN_OR_RETURN(past, PastScene::Load(*present_, moment));
  }
  ReplicationStep step = StepTo(*past->scene());
  const Delta shown = shown_->published().Snapshot();
  if (!step.reached.Includes(shown.position)) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "moment",
        fmt::format("must be in the view's epoch, and not before its revision {} and tick {}; open "
                    "another view to go back",
                    shown.position.revision, shown.position.tick));
  }
  step.start = shown.position.tick;
  if (same_records) {
    step.changes.clear();
  } else {
    KeepDifferences(shown.changes, step.changes);
  }
  RETURN_IF_ERROR(shown_->replication_sink().Apply(step));
  past_ = std::move(past);
  return absl::OkStatus();
}

}  // namespace scenecast::scene
