#include "server/scene/grabbing.h"

#include "server/simulation/bodies/body_system.h"

namespace scenecast::scene {

std::optional<Grip> GrabBody(Scene& scene, const std::string& id, const std::string& viewer,
                             const glm::dvec3& anchor) {
  if (Leader* leader = scene.replication_sink().leader()) return leader->Grab(id, viewer, anchor);
  return scene.WithWorkingState([&](WorkingState& state) {
    const RecordRef& node = state.head.Find({Kind::kNode, id});
    const Claim* claim = node == nullptr ? nullptr : node->claim.get();
    const bool locked = claim != nullptr && claim->locked_until > scene.services().now() &&
                        scene.connections().IsLive(claim->locked_by);
    return locked ? std::nullopt
                  : state.simulation.Get<BodySystem>().world().Grab(id, viewer, anchor);
  });
}

void DragBody(Scene& scene, const Grip& grip, const glm::dvec3& target) {
  if (Leader* leader = scene.replication_sink().leader()) return leader->Drag(grip, target);
  scene.WithWorkingState([&](WorkingState& state) {
    state.simulation.Get<BodySystem>().world().Drag(grip, target);
    state.Republish();
  });
}

void ReleaseBody(Scene& scene, const Grip& grip, const std::optional<glm::dvec3>& velocity) {
  if (Leader* leader = scene.replication_sink().leader()) return leader->Release(grip, velocity);
  scene.WithWorkingState([&](WorkingState& state) {
    state.simulation.Get<BodySystem>().world().Release(grip, velocity);
    state.Republish();
  });
}

}  // namespace scenecast::scene
