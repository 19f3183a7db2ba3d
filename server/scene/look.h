// The core of a material.
#pragma once

#include "server/scene/record.h"

namespace scenecast::v1 {
class Material;
class Texture;
}  // namespace scenecast::v1

namespace scenecast::scene {

struct Look : Part {
  std::shared_ptr<const assets::Surface> surface;
  // It has a cutoff, and a mode that takes none.
  bool cutoff_unused = false;

  Footprint footprint() const override;
};

absl::StatusOr<assets::TextureMap> CompileTexture(const v1::Texture& texture,
                                                  assets::AssetCache& cache);
assets::UvMapping MappingOf(const v1::Texture& texture);
absl::StatusOr<Look> CompileLook(const v1::Material& material, assets::AssetCache& cache);

}  // namespace scenecast::scene
