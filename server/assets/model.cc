#include "server/assets/model.h"

#include <absl/container/flat_hash_set.h>

namespace scenecast::assets {

std::shared_ptr<const Model> Share(Model model) {
  absl::flat_hash_set<const void*> counted;
  const auto count = [&](const Surface& surface) {
    if (surface.map_count() == 0 || !counted.insert(&surface).second) return;
    ++model.textured_surfaces;
    model.textures += surface.map_count();
  };
  for (const ModelPart& part : model.parts) {
    model.bounds.Add(part.geometry->bounds, part.model_from_part);
    model.triangles += part.geometry->indices.size() / 3;
    if (counted.insert(part.geometry.get()).second)
      model.geometry_bytes += 16 * TexelsOf(*part.geometry);
    count(*part.surface);
    for (const auto& surface : part.variant_surfaces) count(*surface);
  }
  return std::make_shared<const Model>(std::move(model));
}

std::shared_ptr<const Model> ModelOf(std::shared_ptr<const Geometry> geometry) {
  static const auto kMatteWhite = std::make_shared<const Surface>();
  Model model;

  model.parts.push_back({.geometry = std::move(geometry), .surface = kMatteWhite});
  return Share(std::move(model));
}

}  // namespace scenecast::assets
