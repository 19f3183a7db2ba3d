// The core of a material.
#pragma once

#include "server/model/record.h"

namespace scenecast::v1 {
class Material;
class Texture;
}  // namespace scenecast::v1

namespace scenecast::scene {

inline constexpr Quantity kCameraTextures{&Limits::max_camera_textures,
                                          "textures that show a camera"};

struct Material : Component {
  std::shared_ptr<const assets::Surface> surface;
  // It has a cutoff, and a mode that takes none.
  bool cutoff_unused = false;

  Footprint footprint() const override;
  void AddAmounts(const Record& record, Amounts& amounts) const override;
};

absl::StatusOr<assets::TextureMap> CompileTexture(const v1::Texture& texture,
                                                  assets::AssetCache& cache);
assets::UvMapping MappingOf(const v1::Texture& texture);
// With the fields that `material` gives in place of its own.
absl::StatusOr<assets::Surface> Patched(assets::Surface surface, const v1::Material& material,
                                        assets::AssetCache& cache);

absl::StatusOr<Material> CompileMaterial(const v1::Material& material, assets::AssetCache& cache);

}  // namespace scenecast::scene
