#include "server/stream/still.h"

#include "server/encode/encoder.h"
#include "server/model/field_rules.h"
#include "server/scheduler/job_group.h"
#include "server/stream/picture_memory.h"
#include "server/transaction/transaction.h"
#include "wire/status/errors.h"

namespace scenecast::stream {
namespace {

absl::Status Send(const StillCaller& caller, const v1::RenderResponse& response) {
  return caller.send(response) ? absl::OkStatus() : absl::CancelledError("the client went away");
}

v1::RenderResponse ResponseOf(scheduler::JobGroup::Answer answer, const StillCaller& caller) {
  v1::RenderResponse response;
  if (answer.reply.has_still()) {
    response.mutable_info()->Swap(answer.reply.mutable_still());
    if (!caller.reads && response.info().has_lens())
      response.mutable_info()->mutable_lens()->Clear();
    return response;
  }
  switch (answer.reply.piece().part()) {
    case ipc::StillPiece::PART_COLOR:
      response.set_color(std::move(answer.attachment));
      break;
    case ipc::StillPiece::PART_DEPTH:
      response.set_depth(std::move(answer.attachment));
      break;
    case ipc::StillPiece::PART_IDS:
      response.set_ids(std::move(answer.attachment));
      break;
    default:
      response.mutable_table()->mutable_ids()->Swap(answer.reply.mutable_piece()->mutable_table());
  }
  return response;
}

ipc::Job JobOf(const v1::RenderRequest& request, const scene::Shot& shot) {
  render::Extras extras =
      request.depth() || request.ids() ? render::Extras::kDepthAndIds : render::Extras::kNone;
  if (request.part_ids()) extras = render::Extras::kDepthAndPartIds;
  ipc::Job job;
  *job.mutable_shot() = shot.authored;
  ipc::DrawStill& still = *job.mutable_still();
  still.set_extras(static_cast<int>(extras));
  still.set_transparent(request.transparent());
  still.set_codec(request.codec() == v1::CODEC_UNSPECIFIED ? v1::CODEC_PNG : request.codec());
  still.set_depth(request.depth());
  still.set_ids(request.ids());
  return job;
}

// All but the commit, which has checks and limits of its own.
absl::Status CheckRequest(const v1::RenderRequest& request) {
  RETURN_IF_ERROR(scene::CheckNoUnknownFields(request));
  if (encode::IsVideo(request.codec()) || !v1::Codec_IsValid(request.codec())) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "codec",
                            "must be PNG, JPEG or raw for a still");
  }
  if (request.transparent() && request.codec() == v1::CODEC_JPEG)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "transparent", "is set; it needs PNG or raw");
  if (request.part_ids() && !request.ids())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "part_ids", "is set; it needs ids");
  if (request.has_commit() &&
      (request.commit().scene() != request.scene() || request.commit().more())) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "commit",
                            "must be one whole commit to the same scene");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RenderStill(const std::shared_ptr<scene::Scene>& scene,
                         const v1::RenderRequest& request, scheduler::RenderPool& pool,
                         MemoryBudget& memory, const StillCaller& caller) {
  RETURN_IF_ERROR(CheckRequest(request));
  ASSIGN_OR_RETURN(const auto shot, scene::CompileShot(request.shot(), &Limits::max_still_side,
                                                       scene->services(), scene::Origin::kClient));
  RETURN_IF_ERROR(
      scene->published().WaitFor(scene::PositionOf(request.min_position()), caller.giving_up));
  MemoryBudget::Loan loan(memory, caller.end);
  // With a commit, it sees the scene as that would leave it.
  const auto check_shot = [&](const scene::Lookup& lookup) {
    RETURN_IF_ERROR(scene::CheckShotAgainst(*shot, lookup, scene->services().assets));
    return loan.Resize(BytesOfStill(*shot, request.depth() || request.ids(), lookup));
  };
  if (request.has_commit()) {
    const auto check = [&](const v1::CommitRequest& commit, const scene::Transaction& transaction) {
      if (caller.guard.check) RETURN_IF_ERROR(caller.guard.check(commit, transaction));
      return check_shot(transaction.lookup());
    };
    // A retry gets its first answer with no check, and so must be counted here.
    RETURN_IF_ERROR(
        loan.Resize(BytesOfStill(*shot, request.depth() || request.ids(), scene->lookup())));
    v1::RenderResponse response;
    ASSIGN_OR_RETURN(
        *response.mutable_committed(),
        scene->Commit(request.commit(), {caller.guard.admit, check, caller.guard.call}));
    RETURN_IF_ERROR(Send(caller, response));
  } else {
    RETURN_IF_ERROR(check_shot(scene->lookup()));
  }

  const CallInfo call{CurrentCall().client, [&] {
                        return caller.giving_up() ? absl::DeadlineExceededError(
                                                        "the picture was not ready by the deadline")
                                                  : absl::OkStatus();
                      }};
  const CallScope scope(call);
  // All of it first, so that a slow client holds up no worker.
  ASSIGN_OR_RETURN(std::vector<scheduler::JobGroup::Answer> answers,
                   scheduler::JobGroup(pool, scene, scheduler::JobGroup::Use::kCall)
                       .Run(JobOf(request, *shot), shot->size.pixels()));
  for (scheduler::JobGroup::Answer& answer : answers)
    RETURN_IF_ERROR(Send(caller, ResponseOf(std::move(answer), caller)));
  return absl::OkStatus();
}

}  // namespace scenecast::stream
