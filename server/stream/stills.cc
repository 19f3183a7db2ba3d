#include "server/stream/stills.h"

#include "server/encode/encoder.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"
#include "server/scheduler/job_group.h"
#include "server/stream/picture_memory.h"
#include "server/transaction/transaction.h"
#include "wire/status/errors.h"

namespace scenecast::stream {
namespace {

// All but the shots and the commit, which have checks and limits of their own.
absl::Status CheckRequest(const v1::SceneStills& request) {
  RETURN_IF_ERROR(scene::CheckNoUnknownFields(request));
  RETURN_IF_ERROR(scene::CheckChannels(request.channels()));
  const auto refuse = [](const char* field, const char* problem) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, field, problem);
  };
  if (request.shots().empty()) return scene::Required("shots");
  if (encode::IsVideo(request.codec()) || !v1::Codec_IsValid(request.codec()))
    return refuse("codec", "must be PNG, JPEG or raw for a still");
  if (request.transparent() && request.codec() == v1::CODEC_JPEG)
    return refuse("transparent", "is set; it needs PNG or raw");
  if (request.has_moment() && (request.has_commit() || request.min_position().ByteSizeLong() > 0))
    return refuse("moment", "is set with commit or min_position; the past cannot change");
  if (request.has_commit() &&
      (request.commit().scene() != request.scene() || request.commit().more()))
    return refuse("commit", "must be one whole commit to the same scene");
  if (request.channels().flow() && !request.has_commit())
    return refuse(
        "channels.flow",
        "is set; a still's flow is the motion that its commit makes, so give it an edit or a step");
  return absl::OkStatus();
}

class StillsCall {
 public:
  StillsCall(const std::shared_ptr<scene::Scene>& scene, v1::SceneStills request,
             scheduler::RenderPool& pool, MemoryBudget& memory, const StillCaller& caller)
      : scene_(scene), pool_(pool), caller_(caller), loan_(memory, caller.end) {
    *job_.mutable_stills()->mutable_wanted() = std::move(request);
  }

  // Compiles the shots, and waits for the least position.
  absl::Status Prepare() {
    v1::SceneStills& wanted = *job_.mutable_stills()->mutable_wanted();
    for (v1::Shot& given : *wanted.mutable_shots()) {
      const auto shot = scene::CompileShot(given, &Limits::max_still_side, scene_->services(),
                                           scene::Origin::kClient);
      RETURN_IF_ERROR(InShot(shots_.size(), shot.status()));
      given = shots_.emplace_back(*shot)->authored;
    }
    return scene_->published().WaitFor(scene::PositionOf(wanted.min_position()), caller_.giving_up);
  }

  absl::Status CheckShots(const scene::Lookup& lookup) {
    for (size_t i = 0; i < shots_.size(); ++i)
      RETURN_IF_ERROR(
          InShot(i, scene::CheckShotAgainst(*shots_[i], lookup, scene_->services().assets)));
    return Reserve(lookup);
  }

  // It is refused if the shots do not suit the scene as it would leave that.
  absl::StatusOr<v1::CommitResponse> Commit(const v1::CommitRequest& commit) {
    // A retry gets its first answer with no check, and so must be counted here.
    RETURN_IF_ERROR(Reserve(scene_->lookup()));
    if (job_.stills().wanted().channels().flow()) RETURN_IF_ERROR(FetchFlowOrigin());
    const auto check = [&](const v1::CommitRequest& request,
                           const scene::Transaction& transaction) {
      if (caller_.guard.check) RETURN_IF_ERROR(caller_.guard.check(request, transaction));
      return CheckShots(transaction.lookup());
    };
    return scene_->Commit(commit, {caller_.guard.admit, check, caller_.guard.call});
  }

  absl::StatusOr<std::vector<scheduler::JobGroup::Answer>> Run() const {
    const CallInfo call{
        CurrentCall().client, [&] {
          return caller_.giving_up()
                     ? absl::DeadlineExceededError("the picture was not ready by the deadline")
                     : absl::OkStatus();
        }};
    const CallScope scope(call);
    uint64_t pixels = 0;
    for (const auto& shot : shots_) pixels += job_.stills().only_origin() ? 0 : shot->size.pixels();
    return scheduler::JobGroup(pool_, scene_, scheduler::JobGroup::Use::kCall).Run(job_, pixels);
  }

 private:
  absl::Status InShot(size_t number, const absl::Status& status) const {
    return status.ok() || job_.stills().wanted().shots_size() == 1
               ? status
               : wire::InContext(fmt::format("shots[{}]", number), status);
  }

  absl::Status Reserve(const scene::Lookup& lookup) {
    uint64_t bytes = 0;
    for (const auto& shot : shots_)
      bytes += BytesOfStill(*shot, job_.stills().wanted().channels(), lookup);
    return loan_.Resize(bytes + job_.stills().origin().ByteSizeLong());
  }

  absl::Status FetchFlowOrigin() {
    // A camera that is not there yet has no earlier picture.
    RETURN_IF_ERROR(CheckShots(scene_->lookup()));
    ipc::DrawStills& stills = *job_.mutable_stills();
    stills.set_only_origin(true);
    ASSIGN_OR_RETURN(auto answers, Run());
    stills.set_only_origin(false);
    stills.mutable_origin()->Swap(answers.front().reply.mutable_origin());
    return absl::OkStatus();
  }

  const std::shared_ptr<scene::Scene> scene_;
  scheduler::RenderPool& pool_;
  const StillCaller& caller_;
  MemoryBudget::Loan loan_;
  ipc::Job job_;
  std::vector<std::shared_ptr<const scene::Shot>> shots_;
};

}  // namespace

absl::Status RenderStills(const std::shared_ptr<scene::Scene>& scene, v1::SceneStills request,
                          scheduler::RenderPool& pool, MemoryBudget& memory,
                          const StillCaller& caller, const TakeStills& take) {
  RETURN_IF_ERROR(CheckRequest(request));
  if (request.codec() == v1::CODEC_UNSPECIFIED) request.set_codec(v1::CODEC_PNG);
  std::optional<v1::CommitRequest> commit;
  if (request.has_commit()) commit = std::move(*request.mutable_commit());
  request.clear_commit();
  StillsCall call(scene, std::move(request), pool, memory, caller);
  RETURN_IF_ERROR(call.Prepare());
  const auto send = [&](v1::RenderManyResponse& response, bool last) {
    for (v1::StillPiece& piece : *response.mutable_pieces()) {
      piece.set_scene(scene->name());
      if (!caller.reads && piece.info().has_lens()) piece.mutable_info()->mutable_lens()->Clear();
    }
    return take(response, last) ? absl::OkStatus() : absl::CancelledError("the client went away");
  };
  if (commit) {
    v1::RenderManyResponse response;
    ASSIGN_OR_RETURN(*response.add_pieces()->mutable_committed(), call.Commit(*commit));
    RETURN_IF_ERROR(send(response, /*last=*/false));
  } else {
    RETURN_IF_ERROR(call.CheckShots(scene->lookup()));
  }
  // All of them first, so that a slow client holds up no worker.
  ASSIGN_OR_RETURN(std::vector<scheduler::JobGroup::Answer> answers, call.Run());
  for (scheduler::JobGroup::Answer& answer : answers)
    RETURN_IF_ERROR(send(*answer.reply.mutable_stills(), &answer == &answers.back()));
  return absl::OkStatus();
}

}  // namespace scenecast::stream
