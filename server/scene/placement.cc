#include "server/scene/placement.h"

#include "scenecast/v1/scene.pb.h"
#include "server/scene/motion.h"
#include "server/scene/playback.h"
#include "server/scene/values.h"
#include "server/sim/glide.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

std::shared_ptr<const PartEdits> PartEditsOf(const v1::Node& node) {
  if (node.parts().empty() && node.morph_weights().empty()) return nullptr;
  PartEdits edits{.weights = {node.morph_weights().begin(), node.morph_weights().end()}};
  for (const auto& [name, part] : node.parts()) {
    PartEdits::Edit& edit = edits.by_name[name];
    edit.visible = !part.has_visible() || part.visible();
    if (part.has_position()) edit.position = ToGlm(part.position());
    if (part.has_rotation()) edit.rotation = ToRotation(part.rotation());
    if (part.has_scale()) edit.scale = ToGlm(part.scale());
    edit.material = part.material();
    edit.weights.assign(part.morph_weights().begin(), part.morph_weights().end());
  }
  return std::make_shared<const PartEdits>(std::move(edits));
}

std::shared_ptr<const Traits> TraitsOf(const v1::Node& node) {
  const NodeOrPart parent(node.parent());
  Traits traits{.parent = parent.node,
                .parent_part = parent.part,
                .part_edits = PartEditsOf(node),
                .force_opaque = node.force_opaque()};
  if (node.has_visible()) traits.visible = node.visible();
  if (node.has_tint()) traits.tint = ToLinear(node.tint());
  if (node.has_opacity()) traits.opacity = node.opacity();
  if (node.has_layers()) traits.layers = node.layers();
  if (node.has_pass_layers_down()) traits.pass_layers_down = node.pass_layers_down();
  if (node.has_draw_group()) traits.draw_group = node.draw_group();
  return std::make_shared<const Traits>(std::move(traits));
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
  Part::WriteTo(holder);
  WriteTransform(static_cast<v1::Node&>(holder));
}

void Placement::WriteTransform(v1::Node& node) const {
  if (has_position) Write(position, *node.mutable_position());
  if (has_rotation) Write(rotation, *node.mutable_rotation());
  if (has_scale) Write(scale, *node.mutable_scale());
}

absl::StatusOr<Placement> CompilePlacement(const v1::Node& node) {
  Placement placement;
  placement.traits = TraitsOf(node);
  return placement;
}

sim::Pose PoseAt(const Record& node, uint64_t tick) {
  sim::Stance stance{node.glide != nullptr ? node.glide->At(static_cast<double>(tick))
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

absl::Status ResolveLookAt(v1::Node& node) {
  if (!node.has_look_at()) return absl::OkStatus();
  const glm::dvec3 direction = ToGlm(node.look_at()) - ToGlm(node.position());
  if (direction == glm::dvec3(0)) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "look_at",
                            "equals the position; it must be some other point");
  }
  // Adding zero turns -0 into 0, which reads better in a scene file.
  Write(FacingRotation(direction) + glm::dquat(0, 0, 0, 0), *node.mutable_rotation());
  node.clear_look_at();
  return absl::OkStatus();
}

}  // namespace scenecast::scene
