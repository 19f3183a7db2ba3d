#include "server/scene/queries/describe_model.h"

#include <glm/gtc/type_ptr.hpp>

#include "server/assets/srgb.h"
#include "server/components/animation/poser.h"
#include "server/components/drawables/part_checks.h"
#include "server/components/node/placement.h"
#include "server/components/parts/part_filter.h"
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
void WriteContent(const assets::Model& model, size_t part, const std::string& material,
                  v1::PartInfo& info) {
  std::set<std::string> materials;
  for (const uint32_t number : model.primitives_of[part]) {
    const assets::Primitive* primitive = &model.primitives[number];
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
  for (auto entry = model.materials.begin(); entry != model.materials.end();
       entry = model.materials.upper_bound(entry->first)) {
    info.add_materials(entry->first);
    const glm::vec4 linear = glm::clamp(entry->second->base_color, 0.0F, 1.0F);
    v1::Color& color = (*info.mutable_material_colors())[entry->first];
    color.set_r(assets::SrgbFromLinear(linear.r));
    color.set_g(assets::SrgbFromLinear(linear.g));
    color.set_b(assets::SrgbFromLinear(linear.b));
    if (linear.a < 1) color.set_a(linear.a);
  }
  for (const std::string& name : model.property_names) {
    if (info.property_names_size() < 1000) info.add_property_names(name);
  }
}

// Of each part with those below it, in the world.
std::vector<assets::Bounds> BoundsOfParts(const assets::Model& model,
                                          std::span<const PosedPart> posed,
                                          const glm::dmat4& world_from_model) {
  std::vector<assets::Bounds> bounds(posed.size());
  for (const assets::Primitive& primitive : model.primitives) {
    const PosedPart& part = posed[primitive.part];
    assets::Bounds& own = bounds[primitive.part];
    if (!part.visible) continue;
    if (!primitive.skin)
      own.Add(primitive.geometry->bounds,
              world_from_model * part.model_from_part * primitive.part_from_primitive);
    for (size_t i = 0; primitive.skin && i < primitive.geometry->joint_bounds.size(); ++i) {
      const assets::Skin& skin = model.skins[*primitive.skin];
      own.Add(primitive.geometry->joint_bounds[i],
              world_from_model * posed[skin.joints[i]].model_from_part * skin.joint_from_mesh[i]);
    }
  }
  for (size_t i = bounds.size(); i-- > 1;)
    bounds[model.parts[i].parent].Add(bounds[i], glm::dmat4(1));
  return bounds;
}

absl::StatusOr<std::vector<size_t>> PartsAskedFor(const v1::DescribeModelRequest& request,
                                                  const Record& node) {
  const assets::Model& model = *BodyOf(node)->model;
  RETURN_IF_ERROR(wire::InField("where", CheckFilter(model, request.where())));
  std::vector<size_t> parts = ChooseParts(model, request.where());
  if (!request.has_parent()) return parts;
  if (!request.parent().empty()) RETURN_IF_ERROR(CheckPart("parent", node, request.parent()));
  const size_t parent = request.parent().empty() ? 0 : model.parts_by_name.at(request.parent());
  std::erase_if(parts, [&](size_t part) { return model.parts[part].parent != parent; });
  return parts;
}

void WritePlace(const assets::Model& model, size_t part, const assets::Bounds& bounds,
                v1::PartInfo& info) {
  const size_t parent = model.parts[part].parent;
  info.set_parent(model.parts[parent].name);
  info.set_child_count(model.children[part].size());
  const std::span<const uint32_t> siblings = model.children[parent];
  info.set_sibling_index(std::ranges::lower_bound(siblings, part) - siblings.begin());
  if (bounds.empty()) return;
  Write(bounds.min, *info.mutable_min());
  Write(bounds.max, *info.mutable_max());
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
  ASSIGN_OR_RETURN(const std::vector<size_t> listed, PartsAskedFor(request, chain.node()));
  info.set_part_count(listed.size());
  if (request.first_part() == 0) {
    WriteLists(model, info);
    WriteJoints(chain.node(), model, info);
  }

  const size_t end = std::min<size_t>(
      listed.size(), size_t{request.first_part()} + FIELD_OR(request, max_parts, UINT32_MAX));
  if (request.first_part() >= end) return info;
  std::set<size_t> joints;
  for (const assets::Skin& skin : model.skins)
    joints.insert(skin.joints.begin(), skin.joints.end());
  const std::vector<PosedPart> posed = Poser(chain.node(), *body, position.tick).All();
  const glm::dmat4 world_from_model = chain.MatrixAt(position.tick);
  const std::vector<assets::Bounds> bounds = BoundsOfParts(model, posed, world_from_model);
  size_t bytes = 0;
  for (size_t place = request.first_part(); place < end && bytes < wire::kChunkBytes; ++place) {
    const size_t i = listed[place];
    const assets::ModelPart& part = model.parts[i];
    v1::PartInfo& out = *info.add_parts();
    out.set_name(part.name);
    WritePlace(model, i, bounds[i], out);
    WritePose(posed[i], world_from_model, out);
    WriteContent(model, i, posed[i].material != nullptr ? *posed[i].material : body->material, out);
    for (const auto& [name, value] : part.properties) (*out.mutable_properties())[name] = value;
    out.set_joint(joints.contains(i));
    out.set_camera(part.camera.has_value());
    out.set_light(part.light.has_value());
    bytes += out.ByteSizeLong();
  }
  return info;
}

}  // namespace scenecast::scene
