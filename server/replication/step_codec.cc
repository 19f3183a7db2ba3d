#include "server/replication/step_codec.h"

#include "server/components/animation/stored_motion.h"
#include "server/persistence/scene_encoding.h"
#include "server/persistence/stored_change.h"
#include "server/transaction/record_difference.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

void WriteBodies(const BodyView& before, const BodyView& after, v1::BodyPoses& out) {
  out.set_new_ids(before.ids != after.ids);
  if (out.new_ids()) out.mutable_ids()->Add(after.ids->begin(), after.ids->end());
  for (size_t i = 0; i < after.states.size(); ++i) {
    if (!out.new_ids() && before.states[i].pose == after.states[i].pose) continue;
    out.add_numbers(i);
    AddPose(after.states[i].pose, *out.mutable_poses());
  }
}

}  // namespace

bool StepWriter::Write(const ReplicationStep& step, Instant now,
                       const std::function<bool(const v1::FollowEvent&)>& send) {
  v1::FollowEvent event;
  if (!step.revisions.empty()) {
    PieceWriter writer(now);
    for (const RecordChange& change : Merged(step.revisions))
      writer.Add(change.key, change.before.get(), change.after.get());
    for (std::string& piece : std::move(writer).Finish().pieces) {
      event.set_piece(std::move(piece));
      if (!send(event)) return false;
    }
  }
  v1::FollowStep& end = *event.mutable_step();
  end.set_start(step.start);
  *end.mutable_reached() = ToProto(step.reached);
  *end.mutable_simulation() = step.simulation.changes;
  WriteTimestamp(step.timestamp, end);
  end.mutable_assets()->Add(step.assets.begin(), step.assets.end());
  if (step.simulation.bodies != nullptr && step.simulation.bodies != bodies_)
    WriteBodies(*std::exchange(bodies_, step.simulation.bodies), *step.simulation.bodies,
                *end.mutable_bodies());
  return send(event);
}

absl::Status StepReader::Take(const v1::FollowEvent& event) {
  if (event.has_piece()) return TakePiece(event.piece());
  if (!event.has_step()) return absl::OkStatus();
  ASSIGN_OR_RETURN(ReplicationStep step, Finish(event.step()));
  step.timestamp = TimestampOf(event.step());
  return leader_ == nullptr ? sink_.Apply(step)
                            : sink_.Start(std::exchange(leader_, nullptr), std::move(step));
}

absl::Status StepReader::TakePiece(const std::string& bytes) {
  const assets::AssetCache::Accepted accepted;
  const Finder find = sink_.lookup().find;
  v1::StoredPiece piece;
  RETURN_IF_ERROR(Parse(bytes, piece));
  for (const v1::StoredChange& stored : piece.changes()) {
    const Key key = KeyOf(stored.change());
    // A new scene has default settings, of which the first step knows nothing.
    ASSIGN_OR_RETURN(RecordRef record,
                     Changed(leader_ == nullptr ? find(key) : nullptr, stored, sink_.services()));
    changes_.emplace_back(key, std::move(record));
  }
  return absl::OkStatus();
}

absl::StatusOr<ReplicationStep> StepReader::Finish(const v1::FollowStep& step) {
  if (const v1::BodyPoses& moved = step.bodies(); moved.new_ids() || !moved.numbers().empty()) {
    BodyView view = *bodies_;
    if (moved.new_ids())
      view.ids =
          std::make_shared<const std::vector<std::string>>(moved.ids().begin(), moved.ids().end());
    view.states.resize(view.ids->size());
    for (int i = 0; i < moved.numbers_size(); ++i) {
      if (moved.numbers(i) >= view.states.size() || i >= moved.poses_size() / kNumbersOfAPose)
        return absl::InternalError("the scene's owner sent a pose that does not fit");
      view.states[moved.numbers(i)].pose = PoseAt(&moved.poses()[i * kNumbersOfAPose]);
    }
    bodies_ = std::make_shared<const BodyView>(std::move(view));
  }
  return ReplicationStep{
      {},           std::exchange(changes_, {}), {step.simulation(), bodies_},
      step.start(), PositionOf(step.reached()),  {step.assets().begin(), step.assets().end()}};
}

}  // namespace scenecast::scene
