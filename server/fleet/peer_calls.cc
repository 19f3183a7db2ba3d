#include "server/fleet/peer_calls.h"

#include "scenecast/v1/fleet.pb.h"
#include "server/fleet/leading.h"
#include "server/persistence/scene_encoding.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

absl::Status CheckStanding(Fleet& fleet, Call& call) {
  if (v1::CheckStandingRequest request; !call.Read(request)) return call.refusal();
  if (fleet.membership().established()) return call.Reply(v1::CheckStandingResponse());
  return wire::Error(v1::REASON_STORE_UNAVAILABLE, "it has not been in touch for a whole lease");
}

absl::Status CopyScene(Fleet& fleet, Call& call) {
  v1::CopySceneRequest request;
  if (!call.Read(request)) return call.refusal();
  ASSIGN_OR_RETURN(const SceneRef scene, fleet.Find(request.scene(), {.forwarded = true}));
  v1::CreateSceneRequest copy;
  copy.set_checkpoint(request.checkpoint());
  if (request.has_moment()) *copy.mutable_moment() = request.moment();
  copy.set_live(request.live());
  ASSIGN_OR_RETURN(const scene::Checkpoint content, scene::ContentToCopy(*scene, copy));
  store::Run run = scene::Encode(content, scene->services().now());
  v1::CopySceneResponse response;
  for (std::string& piece : run.pieces) {
    response.set_piece(std::move(piece));
    if (!call.Write(response)) break;
  }
  return absl::OkStatus();
}

absl::Status ServeFollower(Fleet& fleet, Call& call) {
  v1::FollowRequest first;
  if (!call.Read(first)) return call.refusal();
  ASSIGN_OR_RETURN(const SceneRef scene, fleet.Find(first.scene(), {.forwarded = true}));
  return Lead(scene, call.AsPipe<v1::FollowRequest, v1::FollowEvent>());
}

}  // namespace

absl::Status ServePeer(Fleet& fleet, const std::string& method, Call& call) {
  if (!fleet.peers().IsPeer(call.Header(wire::kFleetHeader).value_or("")))
    return wire::Error(v1::REASON_PERMISSION_DENIED,
                       "this service is for the servers of the fleet");
  static const std::map<std::string, absl::Status (*)(Fleet&, Call&)> kHandlers = {
      {"CheckStanding", CheckStanding}, {"CopyScene", CopyScene}, {"Follow", ServeFollower}};
  return kHandlers.at(method)(fleet, call);
}

}  // namespace scenecast::fleet
