#include "server/fleet/peer_service.h"

#include "scenecast/v1/fleet.grpc.pb.h"
#include "server/fleet/fleet.h"
#include "server/fleet/leading.h"
#include "server/rpc/grpc_call.h"
#include "server/scene/durable/scene_state.h"

namespace scenecast::fleet {
namespace {

using Context = grpc::ServerContext;

class PeerService final : public v1::Fleet::Service {
 public:
  explicit PeerService(fleet::Fleet& fleet) : fleet_(fleet) {}

  grpc::Status CheckStanding(Context* context, const v1::CheckStandingRequest*,
                             v1::CheckStandingResponse*) override {
    return ForPeer(*context, [&] {
      return fleet_.membership().established()
                 ? absl::OkStatus()
                 : wire::Error(v1::REASON_STORE_UNAVAILABLE,
                               "it has not been in touch for a whole lease");
    });
  }

  grpc::Status CopyScene(Context* context, const v1::CopySceneRequest* request,
                         grpc::ServerWriter<v1::CopySceneResponse>* writer) override {
    return ForPeer(*context, [&]() -> absl::Status {
      ASSIGN_OR_RETURN(const SceneRef scene, fleet_.Find(request->scene(), {.forwarded = true}));
      scene::SceneState state;
      ASSIGN_OR_RETURN(state.records, scene::RecordsToCopy(*scene, request->checkpoint()));
      store::Run run = scene::Encode(state, scene->services().now());
      v1::CopySceneResponse response;
      for (std::string& piece : run.pieces) {
        response.set_piece(std::move(piece));
        if (!writer->Write(response)) break;
      }
      return absl::OkStatus();
    });
  }

  grpc::Status Follow(
      Context* context,
      grpc::ServerReaderWriter<v1::FollowEvent, v1::FollowRequest>* stream) override {
    return ForPeer(*context, [&] {
      v1::FollowRequest first;
      if (!stream->Read(&first)) return absl::OkStatus();
      ASSIGN_OR_RETURN(const SceneRef scene, fleet_.Find(first.scene(), {.forwarded = true}));
      return Lead(scene, rpc::PipeOf(context, stream));
    });
  }

 private:
  grpc::Status ForPeer(Context& context, const std::function<absl::Status()>& body) {
    return rpc::Outcome(context, fleet_.peers().Vouch(context)
                                     ? body()
                                     : wire::Error(v1::REASON_PERMISSION_DENIED,
                                                   "this service is for the servers of the fleet"));
  }

  fleet::Fleet& fleet_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewPeerService(Fleet& fleet) {
  return std::make_unique<PeerService>(fleet);
}

}  // namespace scenecast::fleet
