// Our own form of anything drawable: an imported file, a shape or raw triangles.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/assets/geometry.h"
#include "server/assets/surface.h"

namespace scenecast::assets {

// One geometry with one surface.
struct ModelPart {
  std::shared_ptr<const Geometry> geometry;
  std::shared_ptr<const Surface> surface;
  // Empty, or one for each of the model's variants.
  std::vector<std::shared_ptr<const Surface>> variant_surfaces;
  glm::dmat4 model_from_part{1};
};

// Immutable once shared. Equal content gives the same object, so its address identifies it.
struct Model {
  std::vector<ModelPart> parts;
  std::vector<std::string> variants;
  // What the source asked for that will not show.
  std::vector<std::string> warnings;

  // The rest is set by Share.
  Bounds bounds;
  uint64_t triangles = 0;
  // What it takes however many nodes draw it.
  uint64_t geometry_bytes = 0;
  uint64_t textured_surfaces = 0;
  uint64_t textures = 0;
};

std::shared_ptr<const Model> Share(Model model);

// A model of one matte white part.
std::shared_ptr<const Model> ModelOf(std::shared_ptr<const Geometry> geometry);

}  // namespace scenecast::assets
