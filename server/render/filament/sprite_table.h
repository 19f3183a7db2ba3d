// The sprites of one scene's particles, on the GPU.
#pragma once

#include "server/batch/items/item_store.h"
#include "server/render/filament/data_texture.h"

namespace scenecast::render {

class SpriteTable {
 public:
  explicit SpriteTable(Engine& engine);

  // It uploads only the clouds that have changed, or changed place.
  void Update(const batch::ItemStore::Clouds& clouds);
  // Null until there has been a sprite.
  const filament::Texture* texture() const { return texture_.get(); }

 private:
  Engine::Reservation reservation_;
  DataTexture texture_;
  // The number of the cloud that starts at each sprite.
  absl::flat_hash_map<uint32_t, uint64_t> uploaded_;
};

}  // namespace scenecast::render
