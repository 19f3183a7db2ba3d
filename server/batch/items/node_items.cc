#include "server/batch/items/node_items.h"

#include <glm/packing.hpp>

#include "server/assets/geometry/shapes.h"
#include "server/assets/srgb.h"
#include "server/components/drawables/decal.h"
#include "server/components/lighting/light.h"
#include "server/components/node/placement.h"

namespace scenecast::batch {
namespace {

using scene::Drawable;
using scene::Facing;

glm::dvec3 ScaleOf(const glm::dmat4& transform) {
  return {glm::length(transform[0]), glm::length(transform[1]), glm::length(transform[2])};
}

// As DrawItem::world_from_item is for a card that faces the camera. Of the node's transform it
// takes the position, the scale in X and Y, and a mirroring, which flips it left to right.
glm::dmat4 FacingTransform(const glm::dmat4& world_from_node, const glm::dmat4& node_from_card) {
  glm::dvec4 scale(glm::dvec2(ScaleOf(world_from_node)), 0, 0);
  if (glm::determinant(glm::dmat3(world_from_node)) < 0) scale.x = -scale.x;
  return {node_from_card[0] * scale, node_from_card[1] * scale, node_from_card[3] * scale,
          world_from_node[3]};
}

// Sets its tint, and whether it is a ghost. `part` may be null.
void ApplyLook(const scene::Replica& replica, const scene::Replica::Node& node,
               const scene::PosedPart* part, DrawItem& item) {
  using Others = scene::Replica::Others;
  item.tint = node.record->core<scene::Placement>().traits->tint *
              glm::vec4(1, 1, 1, node.opacity) *
              replica.OverridesOf(node).own.tint.value_or(glm::vec4(1));
  bool ghost = node.ghost;
  bool isolated = node.isolated;
  if (part != nullptr) {
    item.tint *= part->tint * part->shot.tint.value_or(glm::vec4(1));
    item.tint.a *= part->visible ? part->opacity : 0;
    ghost = part->shot.ghost.value_or(ghost);
    isolated = part->shot.isolate.value_or(isolated);
  }
  item.kind.ghost = ghost || (!isolated && replica.others() == Others::kGhosted);
  if (!isolated && replica.others() == Others::kHidden) item.tint.a = 0;
}

// Calls `visit` with each of the parts and of those below them, once, and with its pose.
template <typename Visit>
void VisitPoses(const assets::Model& model, const scene::Poser& poser, std::vector<size_t> roots,
                const Visit& visit) {
  // Parents come before their children.
  std::ranges::sort(roots);
  absl::flat_hash_set<size_t> done;
  const auto descend = [&](const auto& self, size_t part, const scene::PosedPart& pose) -> void {
    done.insert(part);
    visit(part, pose);
    for (const uint32_t child : model.children[part]) self(self, child, poser.Below(pose, child));
  };
  for (const size_t root : roots) {
    if (!done.contains(root)) descend(descend, root, poser.One(root));
  }
}

uint32_t AtlasFrame(const scene::Billboard& billboard, uint32_t added) {
  const uint32_t frame = (billboard.frame + added) % (billboard.columns * billboard.rows);
  return (billboard.columns - 1) | (billboard.rows - 1) << 8 | frame % billboard.columns << 16 |
         frame / billboard.columns << 24;
}

}  // namespace

DrawItem ItemOf(const scene::Replica& replica, const scene::Replica::Node& node) {
  const scene::Traits& traits = *node.record->core<scene::Placement>().traits;
  DrawItem item;
  // Unlike Abseil's hash, this one is the same in every run.
  item.kind.rank = std::hash<std::string>()(node.id) << kCountBits;
  item.kind.node = node.number;
  item.kind.layers = node.layers;
  item.kind.draw_group = node.draw_group;
  item.kind.force_opaque = traits.force_opaque;
  item.kind.casts_shadows = traits.casts_shadows;
  item.kind.receives_shadows = traits.receives_shadows;
  item.kind.sensed = node.sensed;
  item.up = replica.settings().up;
  ApplyLook(replica, node, nullptr, item);
  return item;
}

std::string_view PartOfItem(const scene::Record& node, size_t index) {
  for (const auto& component : node.components) {
    const auto* drawable = dynamic_cast<const Drawable*>(component.get());
    if (drawable == nullptr) continue;
    const assets::Model& model = *drawable->model;
    if (index < model.primitives.size()) return model.parts[model.primitives[index].part].name;
    index -= model.primitives.size();
  }
  return {};
}

NodeItems::NodeItems(const scene::Replica& replica, const scene::Replica::Node& node,
                     Palette& palette, const scene::PartChange* only, const StuckDecal* stuck)
    : replica_(replica),
      node_(node),
      instances_(node.record->Find<scene::InstanceSet>()),
      common_(ItemOf(replica, node)),
      only_(only),
      stuck_(stuck) {
  for (const auto& component : node.record->components) {
    if (const auto* drawable = dynamic_cast<const Drawable*>(component.get()))
      AddParts(*drawable, palette);
  }
  if (!body_.empty()) ChooseShadow();
}

bool NodeItems::HasSeparateParts(const scene::Replica& replica, const scene::Replica::Node& node) {
  const scene::Record& record = *node.record;
  const Drawable* body = scene::BodyOf(record);
  const auto draws = [](const auto& component) {
    return dynamic_cast<const Drawable*>(component.get()) != nullptr;
  };
  // A ground shadow follows all the parts.
  return body != nullptr && body->model->deformers == 0 && record.playback == nullptr &&
         std::ranges::count_if(record.components, draws) == 1 &&
         !replica.settings().ground_shadow && record.Find<scene::GroundShadow>() == nullptr;
}

void NodeItems::AddParts(const Drawable& drawable, Palette& palette) {
  Part shared{common_};
  ItemKind& kind = shared.item.kind;
  shared.item.fog = drawable.fog;
  shared.item.sway = glm::length(replica_.settings().wind.sway);
  if (drawable.type == Drawable::Type::kDecal) {
    const auto& decal = static_cast<const scene::Decal&>(drawable);
    kind.role = Role::kDecal;
    kind.order = decal.order;
    kind.force_opaque = false;
    kind.draw_group = 0;
    shared.item.receivers = decal.layer_mask;
    shared.item.detail =
        glm::packUnorm2x16(glm::vec2(decal.fade_start, decal.fade_end) / glm::pi<float>());
    kind.decal_channels = decal.channels;
    kind.stuck = decal.stick;
    if (decal.stick) return AddPatches(decal, shared, palette);
  } else {
    if (drawable.type == Drawable::Type::kBillboard) {
      shared.billboard = &static_cast<const scene::Billboard&>(drawable);
      shared.item.facing = shared.billboard->facing;
      kind.double_sided = true;
    }
    kind.framed = !enveloped();
    kind.box = drawable.model == assets::UnitBox();
    if (drawable.type == Drawable::Type::kMarker) {
      kind.casts_shadows = false;
      kind.marks_origin = drawable.marks_origin;
    } else {
      body_turns_ = body_turns_ && shared.item.facing != Facing::kFixed;
    }
  }
  AddPrimitives(drawable, shared, palette);
}

void NodeItems::AddPatches(const scene::Drawable& decal, const Part& shared, Palette& palette) {
  if (stuck_ == nullptr || stuck_->patches().empty()) return;
  const scene::Replica::Node& parent = *node_.parent;
  const Drawable& body = *scene::BodyOf(*parent.record);
  const glm::dmat4 world_from_model =
      glm::dmat4(parent.world_from_node) * body.NodeFromModel(*parent.record);
  const std::vector<scene::PosedPart> poses = replica_.PoserOf(parent, body).All();
  for (const StuckDecal::Patch& patch : stuck_->patches()) {
    AddPrimitive(decal, 0, shared, palette, nullptr, nullptr);
    Part& part = parts_.back();
    const assets::Primitive& primitive = body.model->primitives[patch.primitive];
    part.posed = &posed_.emplace_front(Pose(*body.model, primitive, poses));
    glm::dmat4 model_from_item = part.posed->model_from_item;
    model_from_item[3] += glm::dvec4(poses[primitive.part].offset, 0);
    part.item.world_from_item = world_from_model * model_from_item;
    part.item.kind.geometry = &patch.geometry;
    part.item.bounds = patch.geometry->deforms() ? &part.posed->bounds : &patch.geometry->bounds;
    if (!poses[primitive.part].visible) part.item.tint.a = 0;
  }
}

std::vector<std::string> NodeItems::followed() const {
  std::vector<std::string> ids;
  if (shadow_ && shadow_->aim && !shadow_->aim->light.empty()) ids.push_back(shadow_->aim->light);
  if (stuck_ != nullptr && std::ranges::count(ids, node_.parent->id) == 0)
    ids.push_back(node_.parent->id);
  return ids;
}

void NodeItems::AddPrimitives(const Drawable& drawable, const Part& shared, Palette& palette) {
  const assets::Model& model = *drawable.model;
  const scene::PartOverrides& overrides = replica_.OverridesOf(node_).parts;
  const bool some = only_ != nullptr && !only_->all;
  if (!some && overrides.by_part.empty() && overrides.explode == 0 &&
      !scene::Poser::IsNeeded(*node_.record, drawable)) {
    for (size_t i = 0; i < model.primitives.size(); ++i)
      AddPrimitive(drawable, i, shared, palette, nullptr, nullptr);
    return;
  }
  const scene::Poser poser = replica_.PoserOf(node_, drawable);
  if (some) {
    return VisitPoses(model, poser, only_->parts, [&](size_t part, const scene::PosedPart& pose) {
      for (const uint32_t i : model.primitives_of[part])
        AddPrimitive(drawable, i, shared, palette, &poser, &pose);
    });
  }
  const std::vector<scene::PosedPart> poses = poser.All();
  for (size_t i = 0; i < model.primitives.size(); ++i) {
    const assets::Primitive& primitive = model.primitives[i];
    Part part = shared;
    if (primitive.geometry->deforms())
      part.posed = &posed_.emplace_front(Pose(model, primitive, poses));
    AddPrimitive(drawable, i, part, palette, &poser, &poses[primitive.part]);
  }
}

void NodeItems::AddPrimitive(const Drawable& drawable, size_t number, Part part, Palette& palette,
                             const scene::Poser* poser, const scene::PosedPart* pose) {
  static const scene::PosedPart kAtRest;
  const assets::Primitive& primitive = drawable.model->primitives[number];
  part.number = only_ != nullptr ? number : parts_.size();
  DrawItem& item = part.item;
  item.kind.geometry = &primitive.geometry;
  item.bounds = &primitive.geometry->bounds;
  glm::dmat4 model_from_item = primitive.model_from_primitive;
  if (pose != nullptr) {
    has_poses_ = true;
    model_from_item = pose->model_from_part * primitive.part_from_primitive;
    if (part.posed != nullptr) {
      model_from_item = part.posed->model_from_item;
      item.kind.double_sided = item.kind.double_sided || part.posed->mirrored_joints;
      item.bounds = &part.posed->bounds;
    }
    model_from_item[3] += glm::dvec4(pose->offset, 0);
    ApplyLook(replica_, node_, pose, item);
  }
  item.world_from_item = drawable.NodeFromModel(*node_.record) * model_from_item;

  const scene::PosedPart& look = pose != nullptr ? *pose : kAtRest;
  const std::string& material = replica_.MaterialOf(
      node_, look.material != nullptr ? *look.material : drawable.material, look.shot);
  const assets::SurfaceRef& rest = replica_.RestSurfaceOf(node_, drawable, primitive);
  const auto own = [&] {
    if (poser == nullptr || drawable.model->animated_surfaces.empty())
      return replica_.OwnSurfaceOf(node_, drawable, rest, nullptr);
    assets::SurfaceRef& played = played_[rest.get()];
    if (played == nullptr) played = replica_.OwnSurfaceOf(node_, drawable, rest, poser);
    return played;
  };
  item.kind.material =
      palette.Find(material, material.empty() ? own() : replica_.SurfaceOf(material));
  if (item.kind.role == Role::kSurface && drawable.type != Drawable::Type::kMarker &&
      look.visible && (pose == nullptr || (item.tint.a > 0 && !item.kind.ghost))) {
    body_.Add(*item.bounds, item.world_from_item);
    shadow_opacity_ = std::max(shadow_opacity_, item.kind.ghost ? 0 : item.tint.a);
  }
  parts_.push_back(part);
}

std::vector<SlotTable::Span> NodeItems::StoreDeformations(SlotTable& table) {
  std::vector<SlotTable::Span> spans;
  const std::vector<glm::uvec4>* last = nullptr;
  for (Part& part : parts_) {
    if (part.posed == nullptr || part.posed->texels.empty() || part.item.tint.a <= 0) continue;
    // The primitives of one mesh mostly have the same.
    if (last == nullptr || *last != part.posed->texels)
      spans.push_back(table.AddSpan(part.posed->texels));
    last = &part.posed->texels;
    part.item.kind.deformed = true;
    part.item.detail = spans.back().first;
  }
  return spans;
}

void NodeItems::ChooseShadow() {
  shadow_ = scene::ShadowStyleOf(*node_.record, replica_.settings().ground_shadow);
  if (!shadow_) return;
  shadow_by_default_ = node_.record->Find<scene::GroundShadow>() == nullptr;
  const scene::UpAxis& up = common_.up;
  if (shadow_->normal) shadow_->normal = up.ToUpright(*shadow_->normal);
  if (shadow_->floor && shadow_->floor->kind == scene::ShadowStyle::Floor::Kind::kPoint)
    shadow_->floor->point = up.ToUpright(shadow_->floor->point);
  if (!shadow_->aim) return;
  shadow_source_.direction = up.ToUpright(shadow_->aim->direction);
  if (const scene::Replica::Node* light = replica_.Find(shadow_->aim->light)) {
    shadow_source_.direction =
        up.ToUpright(replica_.WorldRotationOf(*light) * glm::dvec3(0, 0, -1));
    if (light->record->Find<scene::Light>()->type != scene::Light::Type::kDirectional) {
      shadow_source_.point = up.ToUpright(light->world_from_node[3]);
    }
  }
}

Caster NodeItems::CasterAt(const glm::dmat4& world_from_copy) const {
  const glm::dvec3 half_size = body_.half_size();
  const glm::dmat4 upright_from_copy =
      glm::dmat4(glm::transpose(common_.up.matrix())) * world_from_copy;
  if (!body_turns_) {
    const glm::dmat3 axes(upright_from_copy * glm::dmat4(common_.up.matrix()));
    const glm::dvec3 half = glm::abs(common_.up.ToUpright(half_size));
    return {upright_from_copy * glm::dvec4(body_.center(), 1),
            {axes[0] * half.x, axes[1] * half.y, axes[2] * half.z}};
  }
  // It is as deep as it is wide, since it shows that width to every side.
  const glm::dvec3 scale = ScaleOf(world_from_copy);
  Caster caster{glm::dvec3(upright_from_copy[3]) + glm::dvec3(0, body_.center().y * scale.y, 0),
                glm::dmat3(half_size.x * scale.x)};
  caster.half_axes[1].y = half_size.y * scale.y;
  return caster;
}

void NodeItems::Show(size_t copy, std::span<const Slot> slots, ItemStore& store) const {
  if (instances_ != nullptr && !instances_->Shows(copy)) {
    for (const Slot slot : slots) store.Hide(slot);
    return;
  }
  glm::dmat4 world_from_copy(node_.world_from_node);
  glm::vec4 tint(1);
  uint32_t frame = 0;
  if (instances_ != nullptr) {
    const scene::Instance& instance = (*instances_)[copy];
    world_from_copy *= instance.node_from_instance();
    if (instance.color != glm::vec4(1)) tint *= assets::LinearFromSrgb(instance.color);
    frame = instance.frame;
  }
  const auto show = [&](size_t index, DrawItem& item) {
    item.kind.rank += copy * slots.size() + index;
    item.owner = slots[0];
    only_ != nullptr ? store.Restyle(slots[index], item) : store.Show(slots[index], item);
  };
  for (size_t i = 0; i < parts_.size(); ++i) {
    DrawItem item = parts_[i].item;
    item.tint *= tint;
    if (item.facing != Facing::kFixed) {
      item.world_from_item = FacingTransform(world_from_copy, item.world_from_item);
    } else if (!item.kind.stuck) {
      item.world_from_item = world_from_copy * item.world_from_item;
    }
    if (parts_[i].billboard != nullptr) {
      item.detail = AtlasFrame(*parts_[i].billboard, frame);
      item.kind.atlas = item.detail != 0;
    }
    show(parts_[i].number, item);
  }
  if (!shadow_) return;
  const Caster caster = CasterAt(world_from_copy);
  DrawItem item = common_;
  item.kind.draw_group = 0;
  item.kind.ghost = false;
  const float opacity = shadow_opacity_ * tint.a;
  item.tint = {0, 0, 0, opacity > 0 && common_.kind.force_opaque ? 1 : opacity};
  if (shadow_by_default_ && LiesFlat(caster, *shadow_)) item.tint.a = 0;
  if (shadow_by_default_) item.kind.material = parts_[0].item.kind.material;
  Silhouette silhouette;
  if (shadow_->silhouette.value_or(false) && !body_turns_) {
    silhouette = {{slots.begin(), slots.end() - 1},
                  shadow_->softness.value_or(0.1F),
                  shadow_->scale.value_or(1),
                  shadow_->resolution.value_or(128)};
    item.silhouette = &silhouette;
  }
  ShapeShadow(caster, *shadow_, item.up.ToUpright(node_.world_from_node[3]), shadow_source_, item);
  item.world_from_item = glm::dmat4(item.up.matrix()) * item.world_from_item;
  show(parts_.size(), item);
}

}  // namespace scenecast::batch
