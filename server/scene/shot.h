// What one still or view shows of a scene, checked and compiled.
#pragma once

#include <optional>

#include <glm/gtc/quaternion.hpp>

#include "scenecast/v1/shot.pb.h"
#include "server/scene/lens.h"

namespace scenecast::scene {

struct Lookup;
struct Services;

// A camera in the world.
struct Viewpoint {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  Lens lens;

  glm::dmat4 world_from_camera() const;
  glm::dmat4 clip_from_camera(image::Size size) const;
};

struct Shot {
  // The overrides are read from here.
  v1::Shot authored;
  image::Size size;
  std::optional<Viewpoint> free_camera;
  // Keeps the textures of the material patches.
  std::vector<assets::LoadedAsset> assets;
};

// `side_limit` bounds the width and the height. An error's field starts with "shot".
absl::StatusOr<std::shared_ptr<const Shot>> CompileShot(const v1::Shot& shot, LimitField side_limit,
                                                        const Services& services);

// Checks that the scene has what the shot names.
absl::Status CheckShotAgainst(const Shot& shot, const Lookup& scene, assets::AssetCache& cache);

// A material with a shot's patch over it.
absl::StatusOr<RecordRef> PatchedMaterial(const Record& material, const v1::Material& patch,
                                          assets::AssetCache& cache);

}  // namespace scenecast::scene
