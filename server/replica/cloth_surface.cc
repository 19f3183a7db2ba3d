#include "server/replica/cloth_surface.h"

#include <numeric>

#include "server/components/physics/cloth.h"

namespace scenecast::scene {
namespace {

struct ClothSurface : Drawable {
  // The mesh's own.
  std::shared_ptr<const assets::Model> rest;
};

// It is not yet finished.
assets::Geometry BothSidesOf(const assets::Geometry& rest, const std::vector<glm::vec3>& vertices) {
  assets::Geometry geometry = rest;
  geometry.positions = vertices;
  geometry.normals.clear();
  geometry.tangents.clear();
  geometry.stamps.clear();
  geometry.bounds = {};
  geometry.backed = true;
  const auto count = static_cast<uint32_t>(vertices.size());
  std::vector<uint32_t> twice(size_t{2} * count);
  std::iota(twice.begin(), twice.begin() + count, 0);
  std::iota(twice.begin() + count, twice.end(), 0);
  assets::GatherVertices(geometry, twice);
  for (size_t i = rest.indices.size(); i-- > 0;)
    geometry.indices.push_back(count + rest.indices[i]);
  return geometry;
}

}  // namespace

RecordRef WithClothSurface(RecordRef node, const Record* earlier) {
  const auto* cloth = node->Find<Cloth>();
  if (cloth == nullptr || cloth->simulated == nullptr) return node;
  const Drawable* mesh = BodyOf(*node);
  const assets::Geometry& rest = GeometryOfCloth(*node);
  if (cloth->simulated->size() != rest.positions.size()) return node;
  const auto* last =
      earlier == nullptr ? nullptr : dynamic_cast<const ClothSurface*>(BodyOf(*earlier));
  const assets::Geometry none;
  const absl::StatusOr<assets::GeometryRef> geometry = assets::Rewritten(
      last != nullptr && last->rest == mesh->model ? GeometryOfCloth(*earlier) : none,
      BothSidesOf(rest, *cloth->simulated));
  if (!geometry.ok()) return node;
  auto surface = std::make_shared<ClothSurface>();
  static_cast<Drawable&>(*surface) = *mesh;
  surface->rest = mesh->model;
  surface->model = assets::Share(assets::ModelOf(*geometry));
  surface->size = glm::dvec3(1);
  surface->upright = {};
  // Without its simulated vertices, it stays as it is if it comes this way again.
  auto shown = std::make_shared<Record>(*WithClothVertices(node, nullptr));
  for (auto& component : shown->components) {
    if (component.get() == mesh) component = surface;
  }
  return shown;
}

}  // namespace scenecast::scene
