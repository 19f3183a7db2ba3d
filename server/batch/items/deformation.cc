#include "server/batch/items/deformation.h"

#include <glm/gtc/matrix_transform.hpp>

#include "server/assets/float_bits.h"

namespace scenecast::batch {
namespace {

// Adds a texel for each target that shows. Returns how far they can move a vertex.
assets::Bounds AddMorphs(const assets::Geometry& geometry, std::span<const float> weights,
                         std::vector<glm::uvec4>& texels) {
  std::vector<uint32_t> targets;
  for (uint32_t i = 0; i < geometry.morph_targets.size(); ++i) {
    if (weights[i] != 0 && std::isfinite(weights[i])) targets.push_back(i);
  }
  // The heaviest first. The order of a sum shows in its last bits.
  std::ranges::stable_sort(targets, std::greater(),
                           [&](uint32_t i) { return std::abs(weights[i]); });
  const size_t each = geometry.texels_of_a_morph();
  assets::Bounds shift{glm::dvec3(0), glm::dvec3(0)};
  for (const uint32_t i : targets) {
    texels.emplace_back(i * each, BitsOf(weights[i]), each - 1, 0);
    const glm::dvec3 one = geometry.morph_targets[i].reach.min * double{weights[i]};
    const glm::dvec3 other = geometry.morph_targets[i].reach.max * double{weights[i]};
    shift = {shift.min + glm::min(one, other), shift.max + glm::max(one, other)};
  }
  return shift;
}

// Any glide has ended by then.
constexpr uint64_t kLastTick = uint64_t{1} << 52;

void AddBounds(const scene::Record& node, const scene::Drawable& drawable,
               const glm::dmat4& world_from_node, assets::Bounds& bounds) {
  const glm::dmat4 world_from_model = world_from_node * drawable.NodeFromModel(node);
  if (!scene::Poser::IsNeeded(node, drawable)) {
    bounds.Add(drawable.model->bounds, world_from_model);
    return;
  }
  const std::vector<scene::PosedPart> parts = scene::Poser(node, drawable, kLastTick).All();
  for (const assets::Primitive& primitive : drawable.model->primitives) {
    if (!parts[primitive.part].visible) continue;
    const PosedPrimitive posed = Pose(*drawable.model, primitive, parts);
    bounds.Add(posed.bounds, world_from_model * posed.model_from_item);
  }
}

}  // namespace

PosedPrimitive Pose(const assets::Model& model, const assets::Primitive& primitive,
                    std::span<const scene::PosedPart> parts) {
  const assets::Geometry& geometry = *primitive.geometry;
  const scene::PosedPart& part = parts[primitive.part];
  PosedPrimitive posed{part.model_from_part * primitive.part_from_primitive, geometry.bounds};
  if (!geometry.deforms()) return posed;
  posed.texels.emplace_back(0);
  const assets::Bounds shift = AddMorphs(geometry, part.stance.weights, posed.texels);
  const auto shifted = [&](const assets::Bounds& bounds) {
    return assets::Bounds{bounds.min + shift.min, bounds.max + shift.max};
  };
  posed.texels[0].x = posed.texels.size() - 1;
  posed.bounds = shifted(geometry.bounds);
  if (!primitive.skin) return posed;

  const assets::Skin& skin = model.skins[*primitive.skin];
  const auto model_from_mesh = [&](size_t joint) {
    return parts[skin.joints[joint]].model_from_part * skin.joint_from_mesh[joint];
  };
  // The item takes the first joint's place and any mirroring, so that floats do for the rest.
  const glm::dmat4 first = model_from_mesh(0);
  posed.model_from_item = glm::scale(glm::translate(glm::dmat4(1), glm::dvec3(first[3])),
                                     {glm::determinant(first) < 0 ? -1 : 1, 1, 1});
  const glm::dmat4 item_from_model = glm::inverse(posed.model_from_item);
  posed.texels[0].y = posed.texels.size();
  posed.bounds = {};
  for (size_t joint = 0; joint < geometry.joint_bounds.size(); ++joint) {
    const glm::dmat4 item_from_mesh = item_from_model * model_from_mesh(joint);
    posed.bounds.Add(shifted(geometry.joint_bounds[joint]), item_from_mesh);
    posed.mirrored_joints = posed.mirrored_joints || (!geometry.joint_bounds[joint].empty() &&
                                                      glm::determinant(item_from_mesh) < 0);
    const glm::mat4 rows(glm::transpose(item_from_mesh));
    for (int row = 0; row < 3; ++row) posed.texels.push_back(BitsOf(rows[row]));
  }
  return posed;
}

glm::vec3 DeformedPosition(const assets::Geometry& geometry, size_t vertex, const SlotTable& table,
                           Slot slot) {
  const glm::uvec4 header = table.DeformationTexel(slot, 0);
  glm::vec3 position = geometry.positions[vertex];
  for (uint32_t i = 1; i <= header.x; ++i) {
    const glm::uvec4 target = table.DeformationTexel(slot, i);
    position += geometry.morph_targets[target.x / geometry.texels_of_a_morph()].positions[vertex] *
                FloatOf(target.y);
  }
  if (header.y == 0) return position;
  glm::vec3 skinned(0);
  const size_t each = geometry.influences_each();
  for (const assets::Influence& influence :
       std::span(geometry.influences).subspan(vertex * each, each)) {
    for (int row = 0; row < 3 && influence.weight > 0; ++row) {
      skinned[row] +=
          influence.weight *
          glm::dot(FloatOf(table.DeformationTexel(slot, header.y + 3 * influence.joint + row)),
                   glm::vec4(position, 1));
    }
  }
  return skinned;
}

std::vector<glm::vec3> PositionsOf(const assets::Geometry& geometry, bool deformed,
                                   const SlotTable& table, Slot slot) {
  std::vector<glm::vec3> positions = geometry.positions;
  for (size_t i = 0; deformed && i < positions.size(); ++i)
    positions[i] = DeformedPosition(geometry, i, table, slot);
  return positions;
}

assets::Bounds EnvelopeOf(const scene::AncestorChain& chain) {
  // A huge model gets fewer poses, so that they take about as long as one frame of it.
  const scene::Drawable* body = scene::BodyOf(chain.node());
  const uint64_t work =
      body == nullptr
          ? 1
          : body->model->parts.size() + body->model->primitives.size() + body->model->deformers;
  const uint64_t steps = std::clamp<uint64_t>(500'000 / work, 1, 24);
  assets::Bounds bounds;
  for (uint64_t step = 0; step <= steps; ++step) {
    const scene::AncestorChain held =
        chain.Scrubbed(static_cast<double>(step) / static_cast<double>(steps));
    for (const auto& component : held.node().components) {
      const auto* drawable = dynamic_cast<const scene::Drawable*>(component.get());
      if (drawable != nullptr && drawable->type != scene::Drawable::Type::kDecal)
        AddBounds(held.node(), *drawable, held.MatrixAt(kLastTick), bounds);
    }
  }
  // As for an item, what floats cannot draw is left out.
  return glm::length(bounds.min) + glm::length(bounds.max) <= 1e15 ? bounds : assets::Bounds();
}

}  // namespace scenecast::batch
