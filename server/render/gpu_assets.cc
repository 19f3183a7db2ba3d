#include "server/render/gpu_assets.h"

#include <filament/Material.h>

#include "server/render/material_table.h"

namespace scenecast::render {

GpuAssets::GpuAssets(Engine& engine) : engine_(engine) {
  // All at once, since Filament also orders its draws by when their material was made.
  for (const auto& [name, bytes] : MaterialPackages()) {
    materials_[std::string(name)] = engine.Own(
        filament::Material::Builder().package(bytes.data(), bytes.size()).build(*engine));
  }
  const assets::Image white{.bitmap = {{1, 1}, {255, 255, 255, 255}}};
  white_ = std::make_shared<const GpuTexture>(engine, std::make_shared<const assets::Image>(white),
                                              false);
}

GpuAssets::~GpuAssets() = default;

template <typename Copy, typename... Arguments>
std::shared_ptr<const Copy> GpuAssets::FindOrMake(Cache<Copy>& cache,
                                                  const std::shared_ptr<const void>& source,
                                                  Arguments&&... arguments) {
  const auto found = cache.find(source.get());
  if (found != cache.end() && !found->second.source.expired()) return found->second.copy;
  // Making it can sweep the caches, so nothing is inserted until it is made.
  auto copy = std::make_shared<const Copy>(engine_, std::forward<Arguments>(arguments)...);
  cache[source.get()] = {source, copy};
  return copy;
}

std::shared_ptr<const GpuGeometry> GpuAssets::Geometry(
    const std::shared_ptr<const assets::Geometry>& geometry) {
  return FindOrMake(geometries_, geometry, geometry);
}

std::shared_ptr<const GpuSurface> GpuAssets::Surface(
    const std::shared_ptr<const assets::Surface>& surface) {
  return FindOrMake(surfaces_, surface, *this, *surface);
}

std::shared_ptr<const GpuTexture> GpuAssets::Texture(
    const std::shared_ptr<const assets::Image>& image, bool srgb) {
  if (image == nullptr) return white_;
  return FindOrMake(srgb ? srgb_textures_ : data_textures_, image, image, srgb);
}

void GpuAssets::DropOrphans() { Drop(/*orphans_only=*/true); }
void GpuAssets::DropUnused() { Drop(/*orphans_only=*/false); }

void GpuAssets::Drop(bool orphans_only) {
  const auto droppable = [&](const auto& item) {
    return item.second.copy.use_count() == 1 && (!orphans_only || item.second.source.expired());
  };
  // Surfaces first, since they hold textures.
  absl::erase_if(surfaces_, droppable);
  absl::erase_if(srgb_textures_, droppable);
  absl::erase_if(data_textures_, droppable);
  absl::erase_if(geometries_, droppable);
}

}  // namespace scenecast::render
