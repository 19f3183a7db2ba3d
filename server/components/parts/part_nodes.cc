#include "server/components/parts/part_nodes.h"

#include "server/assets/srgb.h"
#include "server/base/call/call_scope.h"
#include "server/components/drawables/drawable.h"
#include "server/components/parts/part_components.h"
#include "server/model/field_rules.h"
#include "server/model/patch.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

void WriteLamp(const assets::Light& lamp, v1::Light& light) {
  using Type = assets::Light::Type;
  light.set_type(lamp.type == Type::kPoint  ? v1::LIGHT_TYPE_POINT
                 : lamp.type == Type::kSpot ? v1::LIGHT_TYPE_SPOT
                                            : v1::LIGHT_TYPE_DIRECTIONAL);
  const auto channel = [](float linear) {
    return linear < 1 ? assets::SrgbFromLinear(linear) : 1.0F;
  };
  light.mutable_color()->set_r(channel(lamp.color.r));
  light.mutable_color()->set_g(channel(lamp.color.g));
  light.mutable_color()->set_b(channel(lamp.color.b));
  light.set_intensity(lamp.intensity);
  if (lamp.range > 0) light.set_range(lamp.range);
  if (lamp.type != Type::kSpot) return;
  const float outer = std::min(glm::degrees(lamp.outer_cone), 90.0F);
  light.set_outer_cone_degrees(outer);
  // A file's two cones may be the same.
  light.set_inner_cone_degrees(std::min(glm::degrees(lamp.inner_cone), 0.999F * outer));
}

void WriteLens(const assets::ModelCamera& lens, v1::Camera& camera) {
  if (lens.orthographic_height) {
    camera.set_orthographic_height(*lens.orthographic_height);
  } else {
    camera.set_fov_degrees(lens.fov_degrees);
  }
  camera.set_near(lens.near);
  camera.set_far(lens.far);
}

class PartNodeBuilder {
 public:
  PartNodeBuilder(const std::string& id, const Record& owner)
      : id_(id),
        drawable_(*BodyOf(owner)),
        model_(drawable_.model->whole != nullptr ? *drawable_.model->whole : *drawable_.model) {}

  absl::StatusOr<std::vector<PartNode>> Build(const Limits& limits) {
    const std::vector<assets::ModelPart>& parts = model_.parts;
    if (std::ranges::all_of(parts, [](const auto& part) { return part.components.empty(); }))
      return std::vector<PartNode>();
    drawable_.WriteTo(owner_);
    // Whether a part, or any below it, has something to give a node.
    std::vector<bool> gives(parts.size());
    for (size_t i = parts.size(); i-- > 1;) {
      if (gives[i] || !parts[i].components.empty() || parts[i].light || HasRigidSurface(i))
        gives[i] = gives[parts[i].parent] = true;
    }
    std::vector<PartNode> nodes;
    std::vector<glm::dmat4> model_from_part(parts.size(), glm::dmat4(1));
    // Those with a body, and those below them. The simulation moves nodes, and not parts.
    std::vector<bool> simulated(parts.size());
    for (size_t i = 1; i < parts.size(); ++i) {
      RETURN_IF_ERROR(CheckCancelled());
      const assets::ModelPart& part = parts[i];
      model_from_part[i] = model_from_part[part.parent] * part.MatrixAt(part.rest.pose);
      const bool carried = simulated[part.parent] && gives[i];
      if ((part.components.empty() && !carried) || !model_.InScene(drawable_.scene, i)) continue;
      RETURN_IF_ERROR(
          CheckLimit(limits, &Limits::max_nodes, nodes.size() + 1, "nodes in the scene"));
      ASSIGN_OR_RETURN(v1::Node node, NodeOf(i, carried));
      simulated[i] = carried || node.has_body();
      names_.insert(part.name);
      nodes.push_back({part.name, std::move(node), model_from_part[i]});
    }
    for (PartNode& made : nodes) {
      ResolveNames(made.node);
      const assets::ModelPart& part = parts[model_.parts_by_name.at(made.part)];
      made.node.set_parent(simulated[part.parent] ? IdOfPartNode(id_, parts[part.parent].name)
                                                  : id_ + "/" + part.name);
    }
    return nodes;
  }

 private:
  bool HasRigidSurface(size_t part) const {
    return std::ranges::any_of(model_.primitives_of[part],
                               [&](uint32_t index) { return model_.primitives[index].rigid(); });
  }

  // The owner's model with the fields that bear on one part.
  void WriteSurfaces(size_t part, v1::Model& drawn) const {
    const v1::Model& whole = owner_.model();
    *drawn.mutable_asset() = whole.asset();
    drawn.set_part(model_.parts[part].name);
    if (whole.has_material()) drawn.set_material(whole.material());
    if (whole.has_variant()) drawn.set_variant(whole.variant());
    if (whole.has_fog()) drawn.set_fog(whole.fog());
    const auto patch = [&](const assets::SurfaceRef& surface) {
      if (const auto found = whole.materials().find(surface->name);
          found != whole.materials().end())
        drawn.mutable_materials()->insert(*found);
    };
    for (const uint32_t index : model_.primitives_of[part]) {
      const assets::Primitive& primitive = model_.primitives[index];
      if (!primitive.rigid() || whole.materials().empty()) continue;
      patch(primitive.surface);
      if (primitive.variant_surfaces != nullptr)
        std::ranges::for_each(*primitive.variant_surfaces, patch);
    }
  }

  // `carried` says that its parent is the node of its parent part, and not the part itself.
  absl::StatusOr<v1::Node> NodeOf(size_t number, bool carried) const {
    const assets::ModelPart& part = model_.parts[number];
    ASSIGN_OR_RETURN(v1::Node components, ReadComponents(part));
    v1::Node node;
    if (HasRigidSurface(number)) WriteSurfaces(number, *node.mutable_model());
    if (part.light && !drawable_.lights) components.clear_light();
    if (part.light && drawable_.lights) WriteLamp(*part.light, *node.mutable_light());
    if (part.camera && components.has_camera()) WriteLens(*part.camera, *node.mutable_camera());
    if (carried) {
      Write(part.rest.pose.position, *node.mutable_position());
      Write(part.rest.pose.rotation, *node.mutable_rotation());
      Write(part.rest.pose.scale, *node.mutable_scale());
      if (!part.rest.visible) node.set_visible(false);
    }
    ApplyPatch(components, node);
    return node;
  }

  // A file does not know the ID that it will be imported as, so it calls its parts by their names.
  void ResolveNames(google::protobuf::Message& message) const {
    const auto& reflection = *message.GetReflection();
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const auto* field : fields) {
      if (RuleOf(field).refers_to() == v1::Rule::TARGET_NODE) {
        const std::string name = reflection.GetString(message, field);
        if (names_.contains(name)) {
          reflection.SetString(&message, field, IdOfPartNode(id_, name));
        } else if (RuleOf(field).or_part() && model_.parts_by_name.contains(name)) {
          reflection.SetString(&message, field, id_ + "/" + name);
        }
      }
      // What the node takes from its owner has the scene's IDs already.
      if (field->message_type() == nullptr || field->message_type() == v1::Model::descriptor())
        continue;
      if (!field->is_repeated()) ResolveNames(*reflection.MutableMessage(&message, field));
      for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i)
        ResolveNames(*reflection.MutableRepeatedMessage(&message, field, i));
    }
  }

  const std::string& id_;
  const Drawable& drawable_;
  // With all of its primitives.
  const assets::Model& model_;
  v1::Node owner_;
  // Of the parts that have a node.
  std::set<std::string> names_;
};

}  // namespace

absl::StatusOr<std::vector<PartNode>> PartNodesOf(const std::string& id, const Record& owner,
                                                  const Limits& limits) {
  return PartNodeBuilder(id, owner).Build(limits);
}

}  // namespace scenecast::scene
