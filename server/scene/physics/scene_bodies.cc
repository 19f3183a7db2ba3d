// The parts of Scene that answer questions about its bodies, and let pointers hold them.

#include "scenecast/v1/query.pb.h"
#include "server/scene/relay/relay.h"
#include "server/scene/scene.h"
#include "server/scene/settings.h"
#include "server/scene/values.h"

namespace scenecast::scene {
namespace {

constexpr int kMostPoses = 10'000;

}  // namespace

absl::StatusOr<v1::NodePoses> Scene::Poses(const v1::GetPosesRequest& request) const {
  RETURN_IF_ERROR(AtMost(kMostPoses, "ids", request.ids_size()));
  std::unique_lock lock(state_mutex_);
  const Position position = PositionLocked();
  const std::shared_ptr<const BodyView> bodies = body_view_;
  std::vector<Lineage> lineages;
  for (const std::string& id : request.ids()) {
    if (const Key key{Kind::kNode, id}; !records_.contains(key)) {
      lock.unlock();
      const absl::Status missing = lookup().Require("ids", key).status();
      return missing.ok() ? Missing("ids", key, "") : missing;
    }
    lineages.emplace_back(ShownLocked(), id);
  }
  lock.unlock();

  v1::NodePoses poses;
  *poses.mutable_position() = ToProto(position);
  for (size_t i = 0; i < (lineages.empty() ? bodies->states.size() : lineages.size()); ++i) {
    v1::NodePose& out = *poses.add_poses();
    out.set_id(lineages.empty() ? (*bodies->ids)[i] : request.ids(static_cast<int>(i)));
    const BodyState* body = bodies->Find(out.id());
    const sim::Pose pose = body != nullptr ? body->pose : lineages[i].PoseAt(position.tick);
    Write(pose.position, *out.mutable_position());
    Write(pose.rotation, *out.mutable_rotation());
    if (body == nullptr) continue;
    Write(body->velocity, *out.mutable_velocity());
    Write(glm::degrees(body->spin), *out.mutable_angular_velocity());
    out.set_asleep(body->asleep);
    out.set_grounded(body->grounded);
    if (const auto holder = bodies->holders.find(out.id()); holder != bodies->holders.end())
      out.set_held_by(holder->second);
  }
  return poses;
}

Position Scene::ReadBodies(const std::function<void(const BodyWorld&)>& read) {
  const std::lock_guard lock(commit_mutex_);
  read(bodies_);
  return position();
}

absl::StatusOr<std::shared_ptr<ContactReporter::Queue>> Scene::WatchContacts(
    const v1::ContactFilter& filter) {
  const std::lock_guard lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  auto queue =
      bodies_.contacts().Watch(filter, services_.limits.max_waiting_events, bodies_.world());
  bodies_.contacts().Publish(position());
  return queue;
}

std::optional<Grip> Scene::Grab(const std::string& id, const std::string& viewer,
                                const glm::dvec3& anchor) {
  if (original_ != nullptr) return original_->Grab(id, viewer, anchor);
  const std::lock_guard lock(commit_mutex_);
  const RecordRef& node = head_.Find({Kind::kNode, id});
  const Claim* claim = node == nullptr ? nullptr : node->claim.get();
  const bool locked = claim != nullptr && claim->locked_until > services_.now() &&
                      connections_.IsLive(claim->locked_by);
  return locked ? std::nullopt : bodies_.Grab(id, viewer, anchor);
}

void Scene::Drag(const Grip& grip, const glm::dvec3& target) {
  if (original_ != nullptr) return original_->Drag(grip, target);
  const std::lock_guard lock(commit_mutex_);
  bodies_.Drag(grip, target);
  PublishGrips();
}

void Scene::Release(const Grip& grip, const std::optional<glm::dvec3>& velocity) {
  if (original_ != nullptr) return original_->Release(grip, velocity);
  const std::lock_guard lock(commit_mutex_);
  bodies_.Release(grip, velocity);
  PublishGrips();
}

void Scene::PublishGrips() {
  std::shared_ptr<const BodyView> view = bodies_.View();
  std::unique_lock lock(state_mutex_);
  std::swap(body_view_, view);
  const bool was_idle = !clock_.held();
  clock_.SetHeld(Simulating(), services_.now());
  lock.unlock();
  // That wakes the threads that simulate.
  if (was_idle && closed_.ok()) Notify(position());
}

}  // namespace scenecast::scene
