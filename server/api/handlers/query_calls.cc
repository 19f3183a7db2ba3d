#include "server/api/handlers/query_calls.h"

#include "server/model/field_rules.h"
#include "server/scene/queries/body_queries.h"
#include "server/scene/queries/particle_queries.h"
#include "server/stream/collider_queries.h"
#include "server/stream/surface_queries.h"

namespace scenecast::api {
namespace {

// `open` takes the scene and the filter, and gives an EventQueue.
template <typename Request, typename Open>
absl::Status ServeEvents(Context& context, Request& message, const Open& open) {
  RETURN_IF_ERROR(scene::CheckFields(message));
  ASSIGN_OR_RETURN(const auto queue, open(*context.scene, message.filter()));
  Call& call = context.call;
  while (call.Write(queue->Take()) && call.Read(message)) {
    if (message.has_filter()) return MustStartWith("filter");
    // Nothing signals a cancelled call or a closed scene.
    while (!queue->Wait(Seconds(0.05)) && !call.cancelled())
      RETURN_IF_ERROR(context.scene->status());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CountParticles(Context& context, const v1::CountParticlesRequest& /*request*/) {
  return context.call.Reply(scene::CountParticles(*context.scene));
}

absl::Status WatchParticles(Context& context, v1::WatchParticlesRequest& request) {
  return ServeEvents(context, request, scene::WatchParticles);
}

absl::Status WatchContacts(Context& context, v1::WatchContactsRequest& request) {
  return ServeEvents(context, request, scene::WatchContacts);
}

absl::Status WatchInput(Context& context, v1::WatchInputRequest& request) {
  return ServeEvents(context, request, [&](scene::Scene& scene, const v1::InputFilter& filter) {
    return absl::StatusOr<std::shared_ptr<scene::InputHub::Queue>>(
        scene.inputs().Watch(filter, context.backend.limits.max_waiting_events));
  });
}

absl::Status CastRays(Context& context, const v1::CastRaysRequest& request) {
  RETURN_IF_ERROR(scene::CheckFields(request));
  return context.call.Reply(
      request.target() == v1::RAY_TARGET_COLLIDERS
          ? stream::CastAtColliders(*context.scene, request)
          : stream::CastAtSurfaces(context.scene, request, *context.backend.pool));
}

absl::Status FindOverlaps(Context& context, const v1::FindOverlapsRequest& request) {
  RETURN_IF_ERROR(scene::CheckFields(request));
  return context.call.Reply(stream::FindOverlaps(*context.scene, request));
}

absl::Status GetBounds(Context& context, v1::GetBoundsRequest& request) {
  RETURN_IF_ERROR(scene::CheckFields(request));
  if (request.has_shot())
    RETURN_IF_ERROR(context.caller.AdmitShot(*request.mutable_shot(), *context.scene));
  return context.call.Reply(stream::GetBounds(context.scene, request, *context.backend.pool));
}

absl::Status GetPoses(Context& context, const v1::GetPosesRequest& request) {
  RETURN_IF_ERROR(scene::CheckFields(request));
  const auto check = [&](const std::string& id) {
    return context.caller.CheckReadable("ids", id, *context.scene);
  };
  for (const std::string& id : request.ids()) RETURN_IF_ERROR(check(id));
  ASSIGN_OR_RETURN(v1::NodePoses found, scene::GetPoses(*context.scene, request));
  auto& poses = *found.mutable_poses();
  poses.erase(std::remove_if(poses.begin(), poses.end(),
                             [&](const v1::NodePose& pose) { return !check(pose.id()).ok(); }),
              poses.end());
  return context.call.Reply(found);
}

}  // namespace scenecast::api
