#include "server/stream/still.h"

#include <bit>

#include "server/encode/encoder.h"
#include "server/scene/field_rules.h"
#include "server/scene/transaction.h"
#include "server/stream/frame_info.h"
#include "wire/errors.h"

namespace scenecast::stream {
namespace {

static_assert(std::endian::native == std::endian::little,
              "depth and IDs are sent as they lie in memory");

absl::Status Send(const StillCaller& caller, const v1::RenderResponse& response) {
  return caller.send(response) ? absl::OkStatus() : absl::CancelledError("the client went away");
}

template <typename Container>
absl::Status SendPieces(const StillCaller& caller, std::string* (v1::RenderResponse::*part)(),
                        const Container& items) {
  const std::string_view bytes(reinterpret_cast<const char*>(items.data()),
                               items.size() * sizeof(items[0]));
  v1::RenderResponse response;
  for (size_t offset = 0; offset < bytes.size(); offset += wire::kChunkBytes) {
    (response.*part)()->assign(bytes.substr(offset, wire::kChunkBytes));
    RETURN_IF_ERROR(Send(caller, response));
  }
  return absl::OkStatus();
}

absl::Status SendTable(const StillCaller& caller, const std::vector<std::string>& nodes) {
  constexpr size_t kIdsPerPiece = 4096;
  for (size_t first = 0; first < nodes.size(); first += kIdsPerPiece) {
    v1::RenderResponse response;
    response.mutable_table()->mutable_ids()->Add(
        nodes.data() + first, nodes.data() + std::min(nodes.size(), first + kIdsPerPiece));
    RETURN_IF_ERROR(Send(caller, response));
  }
  return absl::OkStatus();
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
                         const v1::RenderRequest& request, RenderThread& render_thread,
                         MemoryBudget& memory, const StillCaller& caller) {
  RETURN_IF_ERROR(CheckRequest(request));
  ASSIGN_OR_RETURN(const auto shot,
                   scene::CompileShot(request.shot(), &Limits::max_still_side, scene->services()));
  RETURN_IF_ERROR(scene->WaitFor(scene::PositionOf(request.min_position()), caller.giving_up));
  // The colour and its encoding, and for the others the pass that is read back and its two halves.
  const bool depth_and_ids = request.depth() || request.ids();
  ASSIGN_OR_RETURN(const MemoryBudget::Lease lease,
                   memory.Reserve(shot->size.pixels() * (depth_and_ids ? 24 : 8)));
  const auto check_shot = [&](const scene::Lookup& lookup) {
    return scene::CheckShotAgainst(*shot, lookup, scene->services().assets);
  };
  v1::RenderResponse response;
  if (request.has_commit()) {
    const auto check = [&](const v1::CommitRequest& commit, const scene::Transaction& transaction) {
      if (caller.guard.check) RETURN_IF_ERROR(caller.guard.check(commit, transaction));
      return check_shot(transaction.lookup());
    };
    ASSIGN_OR_RETURN(*response.mutable_committed(),
                     scene->Commit(request.commit(), {caller.guard.admit, check}));
    RETURN_IF_ERROR(Send(caller, response));
  } else {
    RETURN_IF_ERROR(check_shot(scene->lookup()));
  }

  std::shared_ptr<const render::Picture> picture;
  render::Extras extras = depth_and_ids ? render::Extras::kDepthAndIds : render::Extras::kNone;
  if (request.part_ids()) extras = render::Extras::kDepthAndPartIds;
  render::UploadProgress progress;
  const auto attempt = [&](render::Renderer& renderer) -> absl::StatusOr<render::PendingRef> {
    if (caller.giving_up()) return nullptr;
    return renderer.Submit(scene, shot, {extras, request.transparent(), &progress});
  };
  while (!picture && !caller.giving_up()) {
    ASSIGN_OR_RETURN(picture, render_thread.Draw(scene->name(), attempt));
  }
  if (!picture) return absl::DeadlineExceededError("the renderer was busy until the deadline");

  const v1::Codec codec =
      request.codec() == v1::CODEC_UNSPECIFIED ? v1::CODEC_PNG : request.codec();
  ASSIGN_OR_RETURN(const encode::Packet packet,
                   encode::OpenPictureEncoder(codec)->Encode({picture->color}, {.sharp = true}));
  *response.mutable_info() = FrameInfoOf(*picture, *shot, codec);
  RETURN_IF_ERROR(Send(caller, response));
  RETURN_IF_ERROR(SendPieces(caller, &v1::RenderResponse::mutable_color, packet.data));
  if (request.depth())
    RETURN_IF_ERROR(SendPieces(caller, &v1::RenderResponse::mutable_depth, picture->depth));
  if (!request.ids()) return absl::OkStatus();
  RETURN_IF_ERROR(SendPieces(caller, &v1::RenderResponse::mutable_ids, picture->ids));
  return SendTable(caller, picture->nodes);
}

}  // namespace scenecast::stream
