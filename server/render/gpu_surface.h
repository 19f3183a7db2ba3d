// A surface's textures and material instances.
#pragma once

#include <filament/MaterialInstance.h>
#include <filament/Texture.h>

#include "server/assets/model.h"
#include "server/render/engine.h"

namespace scenecast::render {

class GpuAssets;

struct GpuTexture {
  // `srgb` is for images of colour, as opposed to data.
  GpuTexture(Engine& engine, const std::shared_ptr<const assets::Image>& image, bool srgb);

  Engine::Reservation reservation;
  Engine::Owned<filament::Texture> texture;
};

struct GpuSurface {
  GpuSurface(Engine& engine, GpuAssets& gpu_assets, const assets::Surface& surface);

  Engine::Reservation reservation;
  std::array<std::shared_ptr<const GpuTexture>, assets::kMaps> textures;
  Engine::Owned<filament::MaterialInstance> color;
  // For the pass that writes depth and IDs.
  Engine::Owned<filament::MaterialInstance> identity;
};

}  // namespace scenecast::render
