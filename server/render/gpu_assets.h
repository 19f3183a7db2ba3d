// The GPU copies of assets. All scenes share them, since equal content is one object in memory.
#pragma once

#include <map>

#include <absl/container/flat_hash_map.h>

#include "server/render/gpu_geometry.h"
#include "server/render/gpu_surface.h"

namespace scenecast::render {

class GpuAssets {
 public:
  explicit GpuAssets(Engine& engine);
  ~GpuAssets();

  // Each uploads on first use.
  std::shared_ptr<const GpuGeometry> Geometry(
      const std::shared_ptr<const assets::Geometry>& geometry);
  std::shared_ptr<const GpuSurface> Surface(const std::shared_ptr<const assets::Surface>& surface);
  // A null image gives white.
  std::shared_ptr<const GpuTexture> Texture(const std::shared_ptr<const assets::Image>& image,
                                            bool srgb);
  const filament::Material& Material(const std::string& name) const { return *materials_.at(name); }

  // Frees the copies that nothing draws and whose source is gone. Those of a hidden node stay.
  void DropOrphans();
  // Frees all the copies that nothing draws.
  void DropUnused();

  size_t textures() const { return srgb_textures_.size() + data_textures_.size(); }

 private:
  template <typename Copy>
  struct Entry {
    // Tells a living source from a new one at the same address.
    std::weak_ptr<const void> source;
    std::shared_ptr<const Copy> copy;
  };
  template <typename Copy>
  using Cache = absl::flat_hash_map<const void*, Entry<Copy>>;

  template <typename Copy, typename... Arguments>
  std::shared_ptr<const Copy> FindOrMake(Cache<Copy>& cache,
                                         const std::shared_ptr<const void>& source,
                                         Arguments&&... arguments);
  void Drop(bool orphans_only);

  Engine& engine_;
  std::map<std::string, Engine::Owned<filament::Material>> materials_;
  std::shared_ptr<const GpuTexture> white_;
  Cache<GpuGeometry> geometries_;
  Cache<GpuTexture> srgb_textures_;
  Cache<GpuTexture> data_textures_;
  Cache<GpuSurface> surfaces_;
};

}  // namespace scenecast::render
