#include "server/scene/queries/describe_model.h"

#include <glm/gtc/type_ptr.hpp>

#include "server/components/animation/poser.h"
#include "server/components/node/placement.h"
#include "server/model/values.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

void WritePose(const PosedPart& part, const glm::dmat4& world_from_model, v1::PartInfo& info) {
  Write(part.stance.pose.position, *info.mutable_position());
  Write(part.stance.pose.rotation, *info.mutable_rotation());
  Write(part.stance.pose.scale, *info.mutable_scale());
  const glm::dmat4 world = world_from_model * part.model_from_part;
  info.mutable_world_from_part()->Add(glm::value_ptr(world), glm::value_ptr(world) + 16);
  info.mutable_morph_weights()->Add(part.stance.weights.begin(), part.stance.weights.end());
  info.set_visible(part.visible);
}

// `material` is the ID of the scene's that takes the place of their own, or empty.
void WriteContent(const std::vector<const assets::Primitive*>& primitives,
                  const std::string& material, v1::PartInfo& info) {
  std::set<std::string> materials;
  for (const assets::Primitive* primitive : primitives) {
    info.set_triangles(info.triangles() + primitive->geometry->triangles());
    materials.insert(material.empty() ? primitive->surface->name : material);
    const auto& targets = primitive->geometry->morph_targets;
    for (size_t i = info.morph_targets_size(); i < targets.size(); ++i)
      info.add_morph_targets(wire::Shortened(targets[i].name, assets::kLongestName));
  }
  info.mutable_materials()->Add(materials.begin(), materials.end());
}

void WriteJoints(const Record& node, const assets::Model& model, v1::ModelInfo& info) {
  const auto& edits = node.core<Placement>().traits->part_edits;
  const assets::JointPositions given =
      edits == nullptr ? assets::JointPositions() : edits->joint_positions;
  for (const assets::Joint& joint : model.joints) {
    v1::JointInfo& out = *info.add_joints();
    out.set_name(joint.name);
    out.set_part(model.parts[joint.part].name);
    out.set_prismatic(joint.prismatic);
    out.set_position(model.PositionOf(joint, given));
    if (std::isfinite(joint.lower)) out.set_lower(joint.lower);
    if (std::isfinite(joint.upper)) out.set_upper(joint.upper);
    if (joint.leader) out.set_mimics(model.joints[*joint.leader].name);
  }
}

void WriteLists(const assets::Model& model, v1::ModelInfo& info) {
  for (const assets::Clip& clip : model.clips) {
    v1::ClipInfo& out = *info.add_clips();
    out.set_name(clip.name);
    out.set_seconds(clip.seconds);
  }
  info.mutable_variants()->Add(model.variants.begin(), model.variants.end());
  for (const assets::ModelScene& scene : model.scenes) info.add_scenes(scene.name);
}

}  // namespace

absl::StatusOr<v1::ModelInfo> DescribeModel(const Scene& scene,
                                            const v1::DescribeModelRequest& request) {
  ASSIGN_OR_RETURN(const PublishedState::Nodes found,
                   scene.published().ReadNodes("node", {&request.node(), 1}));
  const Position& position = found.position;
  const AncestorChain& chain = found.chains.front();
  const Drawable* body = BodyOf(chain.node());
  if (body == nullptr) {
    return wire::FieldError(
        v1::REASON_MISSING_COMPONENT, "node",
        fmt::format("is {}, which has no model or mesh", wire::Quoted(request.node())));
  }
  const assets::Model& model = *body->model;
  v1::ModelInfo info;
  *info.mutable_position() = ToProto(position);
  info.set_part_count(model.parts.size() - 1);
  if (request.first_part() == 0) {
    WriteLists(model, info);
    WriteJoints(chain.node(), model, info);
  }

  std::vector<std::vector<const assets::Primitive*>> primitives(model.parts.size());
  for (const assets::Primitive& primitive : model.primitives)
    primitives[primitive.part].push_back(&primitive);
  std::set<size_t> joints;
  for (const assets::Skin& skin : model.skins)
    joints.insert(skin.joints.begin(), skin.joints.end());
  const std::vector<PosedPart> posed = Poser(chain.node(), *body, position.tick).All();
  const glm::dmat4 world_from_model = chain.MatrixAt(position.tick);
  size_t bytes = 0;
  for (size_t i = size_t{1} + request.first_part();
       i < model.parts.size() && bytes < wire::kChunkBytes; ++i) {
    const assets::ModelPart& part = model.parts[i];
    v1::PartInfo& out = *info.add_parts();
    out.set_name(part.name);
    out.set_parent(model.parts[part.parent].name);
    WritePose(posed[i], world_from_model, out);
    WriteContent(primitives[i], posed[i].material != nullptr ? *posed[i].material : body->material,
                 out);
    out.set_joint(joints.contains(i));
    out.set_camera(part.camera.has_value());
    out.set_light(part.light.has_value());
    bytes += out.ByteSizeLong();
  }
  return info;
}

}  // namespace scenecast::scene
