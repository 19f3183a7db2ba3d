#include "server/assets/model.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include "server/base/call/call_scope.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace {

// As parts.proto says. The items before `first` are skipped, and the numbers count from there.
template <typename Item>
absl::flat_hash_map<std::string, size_t> NameUniquely(std::vector<Item>& items, size_t first) {
  absl::flat_hash_map<std::string, size_t> numbers;
  for (size_t i = first; i < items.size(); ++i) {
    std::string& name = items[i].name;
    std::ranges::replace_if(
        name, [](char c) { return c == '/' || absl::ascii_iscntrl(c); }, '_');
    while (name.empty() || name == "*" || !numbers.try_emplace(name, i).second)
      name += fmt::format("#{}", i - first);
  }
  return numbers;
}

void PlaceAtRest(Model& model) {
  std::vector<glm::dmat4> model_from_part(model.parts.size(), model.parts[0].rest.pose.matrix());
  model.lights.clear();
  model.bounds = {};
  for (size_t i = 1; i < model.parts.size(); ++i) {
    const ModelPart& part = model.parts[i];
    model_from_part[i] = model_from_part[part.parent] * part.MatrixAt(part.rest.pose);
    if (part.light) model.lights.push_back(i);
  }
  for (Primitive& primitive : model.primitives) {
    primitive.model_from_primitive =
        model_from_part[primitive.part] * primitive.part_from_primitive;
    if (primitive.skin) {
      const Skin& skin = model.skins[*primitive.skin];
      primitive.model_from_primitive = model_from_part[skin.joints[0]] * skin.joint_from_mesh[0];
    }
    model.bounds.Add(primitive.geometry->bounds, primitive.model_from_primitive);
  }
}

void Index(Model& model) {
  const size_t parts = model.parts.size();
  model.children = {parts, 1, parts, [&](size_t i) { return model.parts[i].parent; }};
  model.primitives_of = {parts, 0, model.primitives.size(),
                         [&](size_t i) { return model.primitives[i].part; }};
  for (const ModelPart& part : model.parts) {
    for (const auto& property : part.properties) model.property_names.insert(property.first);
  }
  absl::flat_hash_set<const void*> seen;
  const auto add = [&](const SurfaceRef& surface) {
    if (!surface->name.empty() && seen.insert(surface.get()).second)
      model.materials.emplace(surface->name, surface);
  };
  for (const Primitive& primitive : model.primitives) {
    add(primitive.surface);
    if (primitive.variant_surfaces != nullptr &&
        seen.insert(primitive.variant_surfaces.get()).second)
      std::ranges::for_each(*primitive.variant_surfaces, add);
  }
}

void CountCosts(Model& model) {
  absl::flat_hash_set<const void*> counted;
  const auto count = [&](const Surface& surface) {
    if (surface.map_count() == 0 || !counted.insert(&surface).second) return;
    ++model.textured_surfaces;
    model.textures += surface.map_count();
  };
  for (const Primitive& primitive : model.primitives) {
    const Geometry& geometry = *primitive.geometry;
    model.triangles += geometry.triangles();
    if (geometry.deforms())
      model.deformers += 1 + geometry.joint_bounds.size() + geometry.morph_targets.size();
    if (counted.insert(&geometry).second) model.geometry_bytes += 16 * TexelsOf(geometry);
    count(*primitive.surface);
    if (primitive.variant_surfaces == nullptr ||
        !counted.insert(primitive.variant_surfaces.get()).second)
      continue;
    for (const SurfaceRef& surface : *primitive.variant_surfaces) count(*surface);
  }
}

}  // namespace

sim::Pose Joint::PoseAt(double position) const {
  sim::Pose pose = origin;
  if (prismatic) {
    pose.position += origin.rotation * axis * position;
  } else {
    pose.rotation *= glm::angleAxis(position, axis);
  }
  return pose;
}

double Model::PositionOf(const Joint& joint, const JointPositions& given) const {
  const auto found = given.find(joint.name);
  // As in ROS, a mimic has no limits of its own. Files often give it its leader's, with the wrong
  // sign.
  if (found == given.end() && joint.leader)
    return std::clamp(PositionOf(joints[*joint.leader], given) * joint.multiplier + joint.offset,
                      -1e12, 1e12);
  return std::clamp(found == given.end() ? 0 : found->second, joint.lower, joint.upper);
}

std::shared_ptr<const Model> Reoriented(const std::shared_ptr<const Model>& model,
                                        const sim::Pose& root) {
  Model copy = *model;
  copy.leases.push_back(model);
  copy.parts[0].rest.pose = root;
  PlaceAtRest(copy);
  return std::make_shared<const Model>(std::move(copy));
}

std::shared_ptr<const Model> Share(Model model) {
  model.parts_by_name = NameUniquely(model.parts, 1);
  NameUniquely(model.clips, 0);
  PlaceAtRest(model);
  Index(model);
  CountCosts(model);
  model.needs_posing =
      model.deformers > 0 || !model.lights.empty() || model.scenes.size() > 1 ||
      std::ranges::any_of(model.parts, [](const ModelPart& part) { return !part.rest.visible; });
  return std::make_shared<const Model>(std::move(model));
}

std::shared_ptr<const Model> WithoutParts(const std::shared_ptr<const Model>& model,
                                          std::span<const size_t> parts) {
  Model rest = *model;
  rest.whole = model;
  for (const size_t part : parts) rest.parts[part].has_node = true;
  std::erase_if(rest.primitives, [&](const Primitive& primitive) {
    const bool moved = rest.parts[primitive.part].has_node && primitive.rigid();
    rest.triangles -= moved ? primitive.geometry->triangles() : 0;
    return moved;
  });
  rest.primitives_of = {rest.parts.size(), 0, rest.primitives.size(),
                        [&](size_t i) { return rest.primitives[i].part; }};
  return std::make_shared<const Model>(std::move(rest));
}

std::shared_ptr<const Model> OnlyPart(const std::shared_ptr<const Model>& model, size_t part) {
  Model only;
  only.whole = model;
  only.variants = model->variants;
  for (const uint32_t index : model->primitives_of[part]) {
    const Primitive& primitive = model->primitives[index];
    if (primitive.rigid()) only.primitives.emplace_back(primitive).part = 0;
  }
  return Share(std::move(only));
}

Model ModelOf(GeometryRef geometry) {
  static const auto kMatteWhite = std::make_shared<const Surface>();
  Model model;
  model.parts[0].rest.weights.resize(geometry->morph_targets.size());
  model.primitives.push_back({.geometry = std::move(geometry), .surface = kMatteWhite});
  return model;
}

absl::StatusOr<MemoryBudget::Lease> GeometryTally::Reserve(const GeometrySize& size) {
  RETURN_IF_ERROR(CheckCancelled());
  triangles_ += size.indices / 3;
  RETURN_IF_ERROR(
      CheckLimit(limits_, &Limits::max_triangles, triangles_, "triangles in the model"));
  ASSIGN_OR_RETURN(MemoryBudget::Lease lease, memory_.Reserve(size.bytes()));
  bytes_ += 16 * size.vertices * (3 + size.morph_targets);
  RETURN_IF_ERROR(
      CheckLimit(limits_, &Limits::max_geometry_bytes, bytes_, "bytes of geometry in the model"));
  return lease;
}

}  // namespace scenecast::assets
