// The GPU copies of images. All scenes share them, since equal content is one object in memory.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <filament/Texture.h>
#include <filament/TextureSampler.h>

#include "server/batch/draw_state.h"
#include "server/render/engine.h"

namespace scenecast::render {

enum class Encoding { kData, kSrgb, kPremultipliedSrgb };

struct GpuTexture {
  GpuTexture(Engine& engine, const std::shared_ptr<const assets::Image>& image, Encoding encoding);

  Engine::Reservation reservation;
  Engine::Owned<filament::Texture> texture;
};

filament::TextureSampler SamplerOf(const assets::TextureMap& map);

class GpuTextures {
 public:
  using Ref = std::shared_ptr<const GpuTexture>;

  explicit GpuTextures(Engine& engine);

  // It uploads on first use. `state` is textured, and if it has no such map it gets white.
  Ref Of(const batch::DrawState& state, assets::MapSlot slot);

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

  absl::flat_hash_map<std::pair<const assets::Image*, Encoding>, Entry> entries_;
};

}  // namespace scenecast::render
