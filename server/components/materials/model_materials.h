// Patches to a model's own materials, by name.
#pragma once

#include <span>

#include <google/protobuf/map.h>

#include "server/assets/model.h"
#include "server/components/materials/material.h"

namespace scenecast::scene {

using MaterialPatches = google::protobuf::Map<std::string, v1::Material>;

// Immutable once built.
class ModelMaterials {
 public:
  // Each goes over any that `below`, which may be null, has for that material. An error's field
  // starts with "materials". With `lenient`, a patch that does not fit the model is left out.
  static absl::StatusOr<std::shared_ptr<const ModelMaterials>> Build(const assets::Model& model,
                                                                     const MaterialPatches& patches,
                                                                     const ModelMaterials* below,
                                                                     assets::AssetCache& cache,
                                                                     bool lenient = false);

  // For one of the model's own. It is always the same object.
  const assets::SurfaceRef& Of(const assets::SurfaceRef& own) const;
  // For what a clip has made of one.
  assets::SurfaceRef OfPlayed(const assets::SurfaceRef& played, assets::AssetCache& cache) const;

  // The maps of the materials that were given any.
  uint64_t textures() const { return textures_; }
  // Those of its graphs. One may come twice.
  std::span<const assets::ShaderCodeRef> shaders() const { return shaders_; }
  bool HasSamePatches(const ModelMaterials& other) const { return patches_ == other.patches_; }

 private:
  // The patches so far for that material, and then `last`, as one.
  v1::Material Merged(const std::string& name, const v1::Material& last) const;
  absl::Status Add(const assets::Model& model, const std::string& name, const v1::Material& patch,
                   assets::AssetCache& cache);

  absl::flat_hash_map<const assets::Surface*, assets::SurfaceRef> patched_;
  // Serialised, and in the order that they apply in.
  std::multimap<std::string, std::string> patches_;
  uint64_t textures_ = 0;
  std::vector<assets::ShaderCodeRef> shaders_;
};

// INVALID_VALUE if it has a texture that shows a camera.
absl::Status CheckShowsNoCamera(const v1::Material& material, assets::AssetCache& cache);

}  // namespace scenecast::scene
