#include "server/assets/model.h"

#include <absl/container/flat_hash_set.h>

namespace scenecast::assets {

std::shared_ptr<const Model> Share(Model model) {
  absl::flat_hash_set<const void*> counted;
  const auto count = [&](const void* resource, uint64_t objects) {
    if (counted.insert(resource).second) model.shared_objects += objects;
  };
  for (const ModelPart& part : model.parts) {
    model.bounds.Add(part.geometry->bounds, part.model_from_part);
    model.triangles += part.geometry->indices.size() / 3;
    count(part.geometry.get(), kGeometryObjects);
    count(part.surface.get(), ObjectsOf(*part.surface));
    for (const auto& surface : part.variant_surfaces) count(surface.get(), ObjectsOf(*surface));
  }
  return std::make_shared<const Model>(std::move(model));
}

std::shared_ptr<const Model> ModelOf(std::shared_ptr<const Geometry> geometry) {
  static const auto kMatteWhite = std::make_shared<const Surface>();
  Model model;
  model.bounds = geometry->bounds;
  model.triangles = geometry->indices.size() / 3;
  // The one surface that all of these share is left to the engine pool's margin.
  model.shared_objects = kGeometryObjects;
  model.parts.push_back({.geometry = std::move(geometry), .surface = kMatteWhite});
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace scenecast::assets
