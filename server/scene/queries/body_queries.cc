#include "server/scene/queries/body_queries.h"

#include "server/model/values.h"
#include "server/simulation/bodies/body_system.h"

namespace scenecast::scene {

absl::StatusOr<v1::NodePoses> GetPoses(const Scene& scene, const v1::GetPosesRequest& request) {
  constexpr int kMostPoses = 10'000;
  RETURN_IF_ERROR(AtMost(kMostPoses, "ids", request.ids_size()));
  ASSIGN_OR_RETURN(
      const PublishedState::Nodes nodes,
      scene.published().ReadNodes(
          "ids", std::vector<std::string>(request.ids().begin(), request.ids().end())));
  const auto& [position, chains, simulation] = nodes;
  const auto& bodies = simulation.Get<BodyView>();
  v1::NodePoses poses;
  *poses.mutable_position() = ToProto(position);
  for (size_t i = 0; i < (chains.empty() ? bodies.states.size() : chains.size()); ++i) {
    v1::NodePose& out = *poses.add_poses();
    out.set_id(chains.empty() ? (*bodies.ids)[i] : request.ids(static_cast<int>(i)));
    const BodyState* body = bodies.Find(out.id());
    const sim::Pose pose = body != nullptr ? body->pose : chains[i].PoseAt(position.tick);
    Write(pose.position, *out.mutable_position());
    Write(pose.rotation, *out.mutable_rotation());
    if (body == nullptr) continue;
    Write(body->velocity, *out.mutable_velocity());
    Write(glm::degrees(body->spin), *out.mutable_angular_velocity());
    out.set_asleep(body->asleep);
    out.set_grounded(body->grounded);
    if (const auto holder = bodies.holders.find(out.id()); holder != bodies.holders.end())
      out.set_held_by(holder->second);
  }
  return poses;
}

Position ReadBodies(Scene& scene, const std::function<void(const BodyWorld&)>& read) {
  return scene.WithWorkingState([&](WorkingState& state) {
    read(state.simulation.Get<BodySystem>().world());
    return scene.position();
  });
}

absl::StatusOr<std::shared_ptr<ContactReporter::Queue>> WatchContacts(
    Scene& scene, const v1::ContactFilter& filter) {
  return scene.WithWorkingState(
      [&](WorkingState& state) -> absl::StatusOr<std::shared_ptr<ContactReporter::Queue>> {
        RETURN_IF_ERROR(scene.status());
        BodyWorld& bodies = state.simulation.Get<BodySystem>().world();
        auto queue = bodies.contacts().Watch(filter, scene.services().limits.max_waiting_events,
                                             bodies.world());
        bodies.contacts().Publish(scene.position());
        return queue;
      });
}

}  // namespace scenecast::scene
