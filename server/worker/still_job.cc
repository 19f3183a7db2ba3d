#include "server/worker/still_job.h"

#include <bit>

#include "server/worker/frame_info.h"
#include "wire/protocol/conventions.h"
#include "wire/status/status_macros.h"

namespace scenecast::worker {
namespace {

static_assert(std::endian::native == std::endian::little,
              "depth and IDs are sent as they lie in memory");

class StillJob : public std::enable_shared_from_this<StillJob> {
 public:
  StillJob(Job job, WorkerServices& services) : job_(std::move(job)), services_(services) {}

  // Other jobs go between its attempts.
  void PostAttempt() {
    services_.render_thread.Post([self = shared_from_this()](render::Renderer& renderer) {
      return self->Attempt(renderer);
    });
  }

 private:
  const ipc::DrawStill& wanted() const { return job_.request.still(); }

  RenderThread::Started Attempt(render::Renderer& renderer) {
    const absl::StatusOr<render::PendingRef> pending = renderer.Submit(
        job_.scene, job_.shot,
        {static_cast<render::Extras>(wanted().extras()), wanted().transparent(), &progress_});
    return {pending.value_or(nullptr),
            [self = shared_from_this(), pending, &renderer] { self->Finish(renderer, pending); }};
  }

  void Finish(const render::Renderer& renderer, const absl::StatusOr<render::PendingRef>& pending) {
    if (!pending.ok()) return services_.replies.End(job_.request.id(), pending.status());
    if (*pending == nullptr) return PostAttempt();
    const std::shared_ptr<const render::Picture> picture = (*pending)->picture();
    ipc::Reply reply = DrawnReply(job_.request.id(), renderer, (*pending)->time());
    *reply.mutable_still() = FrameInfoOf(*picture, *job_.shot, wanted().codec());
    services_.replies.Send(std::move(reply));
    // The server's budget for stills bounds these threads, and the process never waits for them.
    std::thread([self = shared_from_this(), picture] {
      self->services_.replies.End(self->job_.request.id(), self->EncodeAndSend(*picture));
    }).detach();
  }

  ipc::Reply PieceOf(ipc::StillPiece::Part part) const {
    ipc::Reply reply;
    reply.set_job(job_.request.id());
    reply.mutable_piece()->set_part(part);
    return reply;
  }

  template <typename Container>
  void SendPieces(ipc::StillPiece::Part part, const Container& items) {
    const std::span bytes = std::as_bytes(std::span(items));
    for (size_t offset = 0; offset < bytes.size(); offset += wire::kChunkBytes)
      services_.replies.Send(
          PieceOf(part), bytes.subspan(offset, std::min(wire::kChunkBytes, bytes.size() - offset)));
  }

  absl::Status EncodeAndSend(const render::Picture& picture) {
    if (wanted().codec() == v1::CODEC_RAW) {
      SendPieces(ipc::StillPiece::PART_COLOR, picture.color.rgba);
    } else {
      ASSIGN_OR_RETURN(
          const encode::Packet packet,
          encode::OpenPictureEncoder(wanted().codec())->Encode({picture.color}, {.sharp = true}));
      SendPieces(ipc::StillPiece::PART_COLOR, packet.data);
    }
    if (wanted().depth()) SendPieces(ipc::StillPiece::PART_DEPTH, picture.depth);
    if (!wanted().ids()) return absl::OkStatus();
    SendPieces(ipc::StillPiece::PART_IDS, picture.ids);
    constexpr size_t kIdsPerPiece = 4096;
    const std::vector<std::string>& nodes = picture.nodes;
    for (size_t first = 0; first < nodes.size(); first += kIdsPerPiece) {
      ipc::Reply reply = PieceOf(ipc::StillPiece::PART_TABLE);
      reply.mutable_piece()->mutable_table()->Add(
          nodes.data() + first, nodes.data() + std::min(nodes.size(), first + kIdsPerPiece));
      services_.replies.Send(std::move(reply));
    }
    return absl::OkStatus();
  }

  const Job job_;
  WorkerServices& services_;
  render::UploadProgress progress_;
};

}  // namespace

void StartStill(Job job, WorkerServices& services) {
  std::make_shared<StillJob>(std::move(job), services)->PostAttempt();
}

}  // namespace scenecast::worker
