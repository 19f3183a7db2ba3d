// What handles read from a scene, and write to it.

#include <fmt/format.h>
#include <glm/gtc/type_ptr.hpp>
#include <scenecast/handles.h>

#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

// A drag that breaks off frees its node after this long.
constexpr double kDragLockSeconds = 10;

// Of a Node or a PartInfo.
template <typename Posed>
void TakePose(const Posed& posed, Movable& movable) {
  movable.position = posed.position.value_or(glm::dvec3(0));
  movable.rotation = glm::normalize(posed.rotation.value_or(glm::dquat(1, 0, 0, 0)));
  movable.scale = posed.scale.value_or(glm::dvec3(1));
}

glm::dmat4 MatrixOf(const Movable& movable) {
  return glm::scale(
      glm::translate(glm::dmat4(1), movable.position) * glm::mat4_cast(movable.rotation),
      movable.scale);
}

// All but its centre.
absl::StatusOr<Movable> ReadPlace(const RemoteScene& scene, const std::string& name) {
  const size_t slash = name.find('/');
  Movable movable{name.substr(0, slash), slash == std::string::npos ? "" : name.substr(slash + 1)};
  if (!movable.part.empty()) {
    ASSIGN_OR_RETURN(const ModelInfo info,
                     scene.DescribeModel(movable.node, {.where = PartFilter{{movable.part}}}));
    TakePose(info.parts.at(0), movable);
    movable.world_from_parent =
        glm::make_mat4(info.parts[0].world_from_part.data()) * glm::inverse(MatrixOf(movable));
    return movable;
  }
  ASSIGN_OR_RETURN(const Snapshot read, scene.Read({.ids = {name}}));
  if (read.scene.nodes.empty())
    return absl::NotFoundError(fmt::format("the scene has no node {}", wire::Quoted(name)));
  const Node& node = read.scene.nodes.begin()->second;
  TakePose(node, movable);
  if (node.parent.value_or("").empty()) return movable;
  ASSIGN_OR_RETURN(const Movable parent, ReadPlace(scene, *node.parent));
  movable.world_from_parent = parent.world_from_parent * MatrixOf(parent);
  return movable;
}

}  // namespace

absl::StatusOr<Movable> Movable::Read(const RemoteScene& scene, const std::string& name,
                                      double explode) {
  ASSIGN_OR_RETURN(const WorldBounds bounds, scene.GetBounds(name));
  ASSIGN_OR_RETURN(Movable movable, ReadPlace(scene, name));
  movable.center = bounds.min
                       ? (*bounds.min + *bounds.max) / 2.0
                       : glm::dvec3(movable.world_from_parent * glm::dvec4(movable.position, 1));
  if (explode == 0) return movable;
  Shot exploded{.width = 1, .height = 1};
  exploded.nodes[movable.node].explode = explode;
  ASSIGN_OR_RETURN(const WorldBounds shown, scene.GetBounds(name, {.shot = exploded}));
  const glm::dvec3 way =
      shown.min ? (*shown.min + *shown.max) / 2.0 - movable.center : glm::dvec3(0);
  movable.center += way;
  movable.world_from_parent[3] += glm::dvec4(way, 0);
  return movable;
}

absl::Status HandleDrag::MoveTo(const Movable& moved) {
  PartEdit pose;
  if ((written_[0] |= moved.position != start_.position)) pose.position = moved.position;
  if ((written_[1] |= moved.rotation != start_.rotation)) pose.rotation = moved.rotation;
  if ((written_[2] |= moved.scale != start_.scale)) pose.scale = moved.scale;
  if (pose == PartEdit()) return absl::OkStatus();
  Edit edit;
  edit.LockNode(moved.node, kDragLockSeconds);
  moved.part.empty()
      ? edit.UpdateNode(moved.node,
                        {.position = pose.position, .rotation = pose.rotation, .scale = pose.scale})
      : edit.SetPart(moved.node, moved.part, pose);
  RETURN_IF_ERROR(scene_.Commit(begun_ ? edit.MergeUndo() : edit).status());
  begun_ = true;
  return absl::OkStatus();
}

absl::Status HandleDrag::End() {
  return std::exchange(begun_, false) ? scene_.Commit(Edit().UnlockNode(start_.node)).status()
                                      : absl::OkStatus();
}

}  // namespace scenecast
