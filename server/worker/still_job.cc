#include "server/worker/still_job.h"

#include "server/ipc/structs.h"
#include "server/replica/channels.h"
#include "server/worker/frame_info.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/pieces.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::worker {
namespace {

using Origins = std::vector<std::shared_ptr<const render::FlowOrigin>>;

Origins OriginsOf(const ipc::FlowOrigin& message) {
  Origins origins;
  std::shared_ptr<const batch::ItemPoses> items;
  for (const ipc::FlowOrigin::OfShot& shot : message.shots()) {
    if (shot.has_items())
      items = std::make_shared<const batch::ItemPoses>(
          batch::ItemPoses{ipc::UnpackAll<batch::ItemPoses::Item>(shot.items()),
                           ipc::UnpackAll<glm::vec3>(shot.vertices())});
    origins.push_back(std::make_shared<const render::FlowOrigin>(render::FlowOrigin{
        scene::PositionOf(message.position()), items, ipc::UnpackCameras(shot.cameras())}));
  }
  return origins;
}

class StillJob : public std::enable_shared_from_this<StillJob> {
 public:
  StillJob(Job job, std::vector<std::shared_ptr<const scene::Shot>> shots, WorkerServices& services)
      : job_(std::move(job)),
        shots_(std::move(shots)),
        origins_(OriginsOf(job_.request.stills().origin())),
        services_(services) {}

  // Other jobs go between its attempts, but not between its stills, which must show one state.
  void PostAttempt() {
    services_.render_thread.Post([self = shared_from_this()](render::Renderer& renderer) {
      return self->job_.request.stills().only_origin() ? self->SendOrigin(renderer)
                                                       : self->Attempt(renderer);
    });
  }

 private:
  using Pictures = std::vector<std::shared_ptr<const render::Picture>>;

  const v1::SceneStills& wanted() const { return job_.request.stills().wanted(); }

  // Calls `visit` with the scene as each shot sees it and with its cameras, until that returns
  // false.
  template <typename Visit>
  void ForEachShot(render::Renderer& renderer, const Visit& visit) const {
    std::optional<render::SyncedScene> synced;
    for (const std::shared_ptr<const scene::Shot>& shot : shots_) {
      synced.emplace(synced ? renderer.SwitchShot(*synced, shot)
                            : renderer.Synchronize(job_.scene, shot));
      if (!visit(*synced, scene::ChooseCameras(synced->replica, shot, synced->content, ""))) return;
    }
  }

  RenderThread::Started SendOrigin(render::Renderer& renderer) const {
    ipc::Reply reply = DrawnReply(job_.request.id(), renderer);
    reply.set_last(true);
    std::shared_ptr<const batch::ItemPoses> last;
    ForEachShot(renderer, [&](const render::SyncedScene& synced, const scene::Cameras& cameras) {
      const render::FlowOrigin origin = renderer.OriginOf(synced, cameras);
      *reply.mutable_origin()->mutable_position() = scene::ToProto(origin.position);
      ipc::FlowOrigin::OfShot& written = *reply.mutable_origin()->add_shots();
      written.set_cameras(ipc::PackCameras(origin.viewpoints));
      if (std::exchange(last, origin.items) == origin.items) return true;
      written.set_items(ipc::PackAll(origin.items->items));
      written.set_vertices(ipc::PackAll(origin.items->vertices));
      return true;
    });
    constexpr size_t kMostBytes = 256 << 20;
    if (reply.ByteSizeLong() <= kMostBytes) {
      services_.replies.Send(std::move(reply));
    } else {
      services_.replies.End(job_.request.id(),
                            wire::Error(v1::REASON_LIMIT_EXCEEDED,
                                        "the scene's items and vertices take over 256 MiB, which "
                                        "is too much for a still's flow"));
    }
    return {};
  }

  RenderThread::Started Attempt(render::Renderer& renderer) {
    // One that is read back while the next is drawn.
    constexpr size_t kMostPending = 2;
    const Instant start = SteadyNow();
    std::vector<render::PendingRef> pending;
    absl::Status status;
    ForEachShot(renderer, [&](const render::SyncedScene& synced, scene::Cameras cameras) {
      const size_t number = pending.size();
      // Starting again would waste those that are drawn, so only the first uploads in slices.
      const absl::StatusOr<render::PendingRef> next =
          renderer.Submit(synced, std::move(cameras),
                          {.channels = wanted().channels(),
                           .transparent = wanted().transparent(),
                           .progress = number == 0 ? &progress_ : nullptr,
                           .flow_origin = origins_.empty() ? nullptr : origins_.at(number)});
      status = next.status();
      if (!next.ok() || *next == nullptr) return false;
      pending.push_back(*next);
      if (number >= kMostPending) status = pending[number - kMostPending]->Finish();
      return status.ok();
    });
    return {pending.empty() ? nullptr : pending.back(),
            [self = shared_from_this(), pending, status, start, &renderer] {
              self->Finish(renderer, pending, status, start);
            }};
  }

  void Finish(const render::Renderer& renderer, const std::vector<render::PendingRef>& pending,
              absl::Status status, Instant start) {
    Pictures pictures;
    for (const render::PendingRef& one : pending) {
      status.Update(one->Finish());
      pictures.push_back(one->picture());
    }
    if (!status.ok()) return services_.replies.End(job_.request.id(), status);
    if (pictures.size() < shots_.size()) return PostAttempt();
    services_.replies.Send(
        DrawnReply(job_.request.id(), renderer,
                   pending.size() == 1 ? pending[0]->time() : SteadyNow() - start));
    // The server's budget for stills bounds these threads, and the process never waits for them.
    std::thread([self = shared_from_this(), pictures = std::move(pictures)] {
      self->services_.replies.End(self->job_.request.id(), self->EncodeAndSend(pictures));
    }).detach();
  }

  absl::StatusOr<v1::StillPiece> Encode(const render::Picture& picture,
                                        const scene::Shot& shot) const {
    v1::StillPiece still;
    *still.mutable_info() = FrameInfoOf(picture, shot, wanted().codec());
    if (scene::WantsAny(wanted().channels())) *still.mutable_channels() = picture.channels;
    if (wanted().codec() == v1::CODEC_RAW) {
      still.set_color(picture.color.rgba.data(), picture.color.rgba.size());
      return still;
    }
    ASSIGN_OR_RETURN(
        const encode::Packet packet,
        encode::OpenPictureEncoder(wanted().codec())->Encode({picture.color}, {.sharp = true}));
    still.set_color(packet.data.data(), packet.data.size());
    return still;
  }

  // Small stills share a message.
  absl::Status EncodeAndSend(const Pictures& pictures) {
    ipc::Reply reply;
    size_t bytes = 0;
    const auto flush = [&] {
      reply.set_job(job_.request.id());
      if (std::exchange(bytes, 0) > 0) services_.replies.Send(std::exchange(reply, {}));
    };
    for (size_t i = 0; i < pictures.size(); ++i) {
      ASSIGN_OR_RETURN(v1::StillPiece still, Encode(*pictures[i], *shots_[i]));
      wire::ForEachPiece(std::move(still), [&](v1::StillPiece& piece, bool /*last*/) {
        piece.set_shot(i);
        bytes += piece.ByteSizeLong();
        reply.mutable_stills()->add_pieces()->Swap(&piece);
        if (bytes >= wire::kChunkBytes) flush();
        return true;
      });
    }
    flush();
    return absl::OkStatus();
  }

  const Job job_;
  const std::vector<std::shared_ptr<const scene::Shot>> shots_;
  // One for each shot, or none.
  const Origins origins_;
  WorkerServices& services_;
  render::UploadProgress progress_;
};

}  // namespace

void StartStills(Job job, std::vector<std::shared_ptr<const scene::Shot>> shots,
                 WorkerServices& services) {
  std::make_shared<StillJob>(std::move(job), std::move(shots), services)->PostAttempt();
}

}  // namespace scenecast::worker
