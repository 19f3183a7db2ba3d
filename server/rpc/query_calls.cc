#include "server/rpc/query_calls.h"

#include "server/scene/field_rules.h"
#include "server/scene/physics/collider_queries.h"
#include "server/stream/surface_queries.h"

namespace scenecast::rpc {
namespace {

template <typename Request, typename Answer>
absl::Status Query(Call& call, const Answer& answer) {
  return call.InScene<Request>([&](const SceneRef& scene, const Request& request) {
    RETURN_IF_ERROR(scene::CheckFields(request));
    return call.Reply(answer(scene, request));
  });
}

// `open` takes the scene and the filter, and gives an EventQueue.
template <typename Request, typename Open>
absl::Status ServeEvents(Call& call, const Open& open) {
  const auto serve = [&](const SceneRef& scene, Request& message) {
    RETURN_IF_ERROR(scene::CheckFields(message));
    MemoryBudget::Loan place(call.backend.watches, call.Ender());
    RETURN_IF_ERROR(place.Resize(1));
    ASSIGN_OR_RETURN(const auto queue, std::invoke(open, *scene, message.filter()));
    while (call.Write(queue->Take()) && call.Read(message)) {
      if (message.has_filter()) return MustStartWith("filter");
      // Nothing signals a cancelled call or a closed scene.
      while (!queue->Wait(Seconds(0.05)) && !call.context.IsCancelled())
        RETURN_IF_ERROR(scene->status());
    }
    return absl::OkStatus();
  };
  return call.InScene<Request>(serve, Pace::kLockstep);
}

}  // namespace

absl::Status CountParticles(Call& call) {
  return call.InScene<v1::CountParticlesRequest>(
      [&](const SceneRef& scene, const auto& /*request*/) {
        return call.Reply(scene->CountParticles());
      });
}

absl::Status WatchParticles(Call& call) {
  return ServeEvents<v1::WatchParticlesRequest>(call, &scene::Scene::WatchParticles);
}

absl::Status WatchContacts(Call& call) {
  return ServeEvents<v1::WatchContactsRequest>(call, &scene::Scene::WatchContacts);
}

absl::Status WatchInput(Call& call) {
  return ServeEvents<v1::WatchInputRequest>(
      call, [&](scene::Scene& scene, const v1::InputFilter& filter) {
        return absl::StatusOr<std::shared_ptr<scene::InputHub::Queue>>(
            scene.inputs().Watch(filter, call.backend.limits.max_waiting_events));
      });
}

absl::Status CastRays(Call& call) {
  return Query<v1::CastRaysRequest>(call, [&](const SceneRef& scene, const auto& request) {
    return request.target() == v1::RAY_TARGET_COLLIDERS
               ? scene::CastAtColliders(*scene, request)
               : stream::CastAtSurfaces(scene, request, *call.backend.pool);
  });
}

absl::Status FindOverlaps(Call& call) {
  return Query<v1::FindOverlapsRequest>(call, [](const SceneRef& scene, const auto& request) {
    return scene::FindOverlaps(*scene, request);
  });
}

absl::Status GetBounds(Call& call) {
  return Query<v1::GetBoundsRequest>(call, [&](const SceneRef& scene, const auto& request) {
    return stream::GetBounds(scene, request, *call.backend.pool);
  });
}

absl::Status GetPoses(Call& call) {
  return Query<v1::GetPosesRequest>(
      call, [](const SceneRef& scene, const auto& request) { return scene->Poses(request); });
}

}  // namespace scenecast::rpc
