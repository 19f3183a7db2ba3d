// The GPU copies of images. All scenes share them, since equal content is one object in memory.
#pragma once

#include <map>

#include <filament/Texture.h>
#include <filament/TextureSampler.h>

#include "server/assets/lighting/panorama.h"
#include "server/render/filament/mip_chain.h"
#include "server/render/filament/upload_budget.h"

namespace scenecast::render {

// An array of layers.
class GpuTexture {
 public:
  GpuTexture(Engine& engine, image::Size size, const Encoding& encoding);

  // Uploads what the budget allows of what is left.
  void Fill(const image::Bitmap& bitmap, UploadBudget& budget);
  const filament::Texture* get() const { return texture_.get(); }

 private:
  Engine& engine_;
  Engine::Reservation reservation_;
  MipChain chain_;
  Engine::Owned<filament::Texture> texture_;
};

filament::TextureSampler SamplerOf(const assets::TextureMap& map);

class GpuTextures {
 public:
  using Ref = std::shared_ptr<GpuTexture>;

  explicit GpuTextures(Engine& engine);

  // With no image it is white. The texture is whole if the budget allowed all that it was asked,
  // and may otherwise be null.
  Ref Of(const assets::ImageRef& image, const Encoding& encoding, UploadBudget& budget);
  const filament::Texture* white() const { return white_->get(); }
  // It keeps the panorama.
  std::shared_ptr<const filament::Texture> CubeOf(
      const std::shared_ptr<const assets::Panorama>& panorama);

  // Frees the copies that nothing holds and whose image is gone.
  void DropOrphans();
  // Frees all the copies that nothing holds.
  void DropUnused();

  size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    // Tells a living image from a new one at the same address.
    std::weak_ptr<const assets::Image> source;
    Ref copy;
  };

  Engine& engine_;
  Ref white_;
  std::map<std::pair<const assets::Image*, Encoding>, Entry> entries_;
  std::map<const assets::Panorama*, std::weak_ptr<const filament::Texture>> cubes_;
};

}  // namespace scenecast::render
