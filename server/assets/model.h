// Our own form of anything drawable: an imported file, a shape or raw triangles.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/assets/geometry.h"
#include "server/assets/surface.h"

namespace scenecast::assets {

// One draw.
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

  // These three are set by Share.
  Bounds bounds;
  uint64_t triangles = 0;
  // The engine objects of its geometries and surfaces, however many nodes draw it.
  uint64_t shared_objects = 0;
};

std::shared_ptr<const Model> Share(Model model);

// A model of one matte white part.
std::shared_ptr<const Model> ModelOf(std::shared_ptr<const Geometry> geometry);

// What things take from the render engine's fixed pools, in units of one draw. Filament holds about
// 10,000 draws, or as many material instances, or 4,000 pairs of buffers.
inline constexpr uint64_t kDrawObjects = 1;
inline constexpr uint64_t kGeometryObjects = 3;
inline constexpr uint64_t kTextureObjects = 1;
// One instance for colour and one for depth and IDs, each with its samplers.
inline constexpr uint64_t kSurfaceObjects = 3;

inline uint64_t ObjectsOf(const Surface& surface) {
  return kSurfaceObjects + kTextureObjects * surface.map_count();
}

}  // namespace scenecast::assets
