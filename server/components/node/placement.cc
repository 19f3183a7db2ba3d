#include "server/components/node/placement.h"

#include "scenecast/v1/scene.pb.h"
#include "server/components/animation/motion.h"
#include "server/components/animation/playback.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"
#include "server/sim/glide.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

std::shared_ptr<const PartEdits> PartEditsOf(const v1::Node& node) {
  if (node.parts().empty() && node.morph_weights().empty() && node.joint_positions().empty())
    return nullptr;
  PartEdits edits{
      .weights = {node.morph_weights().begin(), node.morph_weights().end()},
      .joint_positions = {node.joint_positions().begin(), node.joint_positions().end()}};
  for (const auto& [name, part] : node.parts()) {
    PartEdits::Edit& edit = edits.by_name[name];
    if (part.has_visible()) edit.visible = part.visible();
    if (part.has_position()) edit.position = ToGlm(part.position());
    if (part.has_rotation()) edit.rotation = ToRotation(part.rotation());
    if (part.has_scale()) edit.scale = ToGlm(part.scale());
    edit.material = part.material();
    if (part.has_tint()) edit.tint = ToLinear(part.tint());
    edit.opacity = FIELD_OR(part, opacity, 1);
    if (part.has_category()) edit.category = part.category();
    edit.weights.assign(part.morph_weights().begin(), part.morph_weights().end());
  }
  return std::make_shared<const PartEdits>(std::move(edits));
}

std::shared_ptr<const Traits> TraitsOf(const v1::Node& node) {
  const NodeOrPart parent(node.parent());
  Traits traits{.parent = parent.node,
                .parent_part = parent.part,
                .part_edits = PartEditsOf(node),
                .force_opaque = node.force_opaque(),
                .casts_shadows = FIELD_OR(node, cast_shadows, true),
                .receives_shadows = FIELD_OR(node, receive_shadows, true),
                .sensed = FIELD_OR(node, visible_to_sensors, true)};
  if (node.has_category()) traits.category = node.category();
  if (node.has_visible()) traits.visible = node.visible();
  if (node.has_tint()) traits.tint = ToLinear(node.tint());
  if (node.has_opacity()) traits.opacity = node.opacity();
  if (node.has_layers()) traits.layers = node.layers();
  if (node.has_pass_layers_down()) traits.pass_layers_down = node.pass_layers_down();
  if (node.has_draw_group()) traits.draw_group = node.draw_group();
  return std::make_shared<const Traits>(std::move(traits));
}

// Both are of unit length. Nothing if they lie along one line.
std::optional<glm::dquat> RotationOf(const glm::dvec3& forward, const glm::dvec3& up) {
  const glm::dvec3 side = glm::cross(forward, up);
  if (glm::length(side) < 1e-9) return std::nullopt;
  const glm::dvec3 right = glm::normalize(side);
  return glm::normalize(glm::quat_cast(glm::dmat3(right, glm::cross(right, forward), -forward)));
}

absl::StatusOr<glm::dquat> RotationOf(const v1::Basis& basis) {
  const auto axis = [](bool given, const v1::Vec3& v) {
    return given ? Normalized(ToGlm(v)) : glm::dvec3(0);
  };
  glm::dvec3 forward = axis(basis.has_forward(), basis.forward());
  const glm::dvec3 up = axis(basis.has_up(), basis.up());
  const glm::dvec3 right = axis(basis.has_right(), basis.right());
  if (const glm::dvec3 across = glm::cross(up, right);
      !basis.has_forward() && glm::length(across) > 1e-9)
    forward = glm::normalize(across);
  std::optional<glm::dquat> rotation = RotationOf(forward, up);
  if (!rotation) rotation = RotationOf(forward, glm::cross(right, forward));
  if (!rotation)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "basis",
                            "must give two axes that do not lie along one line");
  if (glm::dot(*rotation * glm::dvec3(1, 0, 0), right) < 0)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "basis",
                            "is mirrored; right must be forward crossed with up");
  return *rotation;
}

absl::StatusOr<glm::dquat> LookingRotation(const v1::Node& node) {
  const glm::dvec3 direction = ToGlm(node.look_at()) - ToGlm(node.position());
  if (direction == glm::dvec3(0)) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "look_at",
                            "equals the position; it must be some other point");
  }
  if (!node.has_up()) return FacingRotation(direction);
  // Straight along `up`, it is turned as one is that looks along +Y.
  return RotationOf(Normalized(direction), Normalized(ToGlm(node.up())))
      .value_or(FacingRotation(direction));
}

}  // namespace

sim::Pose Placement::pose() const { return {position, Normalized(rotation), scale}; }

void Placement::TakeTransform(v1::Node& node) {
  has_position = node.has_position();
  has_rotation = node.has_rotation();
  has_scale = node.has_scale();
  position = ToGlm(node.position());
  const v1::Quat& q = node.rotation();
  if (has_rotation) rotation = {q.w(), q.x(), q.y(), q.z()};
  if (has_scale) scale = ToGlm(node.scale());
  node.clear_position();
  node.clear_rotation();
  node.clear_scale();
}

void Placement::WriteTo(google::protobuf::Message& holder) const {
  Component::WriteTo(holder);
  WriteTransform(static_cast<v1::Node&>(holder));
}

void Placement::WriteTransform(v1::Node& node) const {
  if (has_position) Write(position, *node.mutable_position());
  if (has_rotation) Write(rotation, *node.mutable_rotation());
  if (has_scale) Write(scale, *node.mutable_scale());
}

absl::StatusOr<Placement> CompilePlacement(const v1::Node& node) {
  for (const auto& [name, position] : node.joint_positions()) {
    if (!std::isfinite(position))
      return wire::FieldError(v1::REASON_NOT_FINITE,
                              fmt::format("joint_positions[{}]", wire::Quoted(name)),
                              fmt::format("is {}; it must be finite", position));
  }
  RETURN_IF_ERROR(AtMostBytes(256, "category", node.category()));
  for (const auto& [name, part] : node.parts())
    RETURN_IF_ERROR(wire::InField(fmt::format("parts[{}]", wire::Quoted(name)),
                                  AtMostBytes(256, "category", part.category())));
  Placement placement;
  placement.traits = TraitsOf(node);
  return placement;
}

sim::Pose PoseAt(const Record& node, uint64_t tick) {
  sim::AnimatedPose stance{node.glide != nullptr ? node.glide->At(static_cast<double>(tick))
                                                 : node.core<Placement>().pose()};
  if (node.playback == nullptr) return stance.pose;
  if (const auto* motion = node.Find<Motion>(); motion != nullptr && motion->tracks.contains("")) {
    for (const sim::Keyframes& keyframes : motion->tracks.at(""))
      keyframes.ApplyAt(node.playback->motion.At(tick), stance);
  }
  if (const auto* spin = node.Find<Spin>())
    stance.pose.rotation *= glm::angleAxis(glm::radians(node.playback->spin.At(tick)), spin->axis);
  return stance.pose;
}

bool MovesAfter(const Record& node, uint64_t tick) {
  return (node.glide != nullptr && node.glide->MovesAfter(static_cast<double>(tick))) ||
         (node.playback != nullptr && node.playback->MovesAfter(tick));
}

glm::dquat FacingRotation(const glm::dvec3& direction) {
  const double level = std::hypot(direction.x, direction.z);
  const double yaw = level == 0 ? 0 : std::atan2(-direction.x, -direction.z);
  const double pitch = std::atan2(direction.y, level);
  return glm::angleAxis(yaw, glm::dvec3(0, 1, 0)) * glm::angleAxis(pitch, glm::dvec3(1, 0, 0));
}

absl::Status ResolveFacing(v1::Node& node, const glm::dquat& node_from_aimed) {
  ASSIGN_OR_RETURN(const glm::dquat rotation,
                   node.has_basis() ? RotationOf(node.basis()) : LookingRotation(node));
  // Adding zero turns -0 into 0, which reads better in a scene file.
  Write(rotation * glm::conjugate(node_from_aimed) + glm::dquat(0, 0, 0, 0),
        *node.mutable_rotation());
  node.clear_look_at();
  node.clear_up();
  node.clear_basis();
  return absl::OkStatus();
}

}  // namespace scenecast::scene
