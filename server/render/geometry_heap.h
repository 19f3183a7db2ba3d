// The vertices and indices of every geometry, in one texture that all scenes share.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "server/batch/frame_plan.h"
#include "server/render/data_texture.h"

namespace scenecast::render {

// It is a cache that fills from the front. When it is full it starts again, at twice the size of
// what is still alive, and each geometry is uploaded again when a frame next needs it.
class GeometryHeap {
 public:
  explicit GeometryHeap(Engine& engine) : texture_(engine, 8192) { Clear(); }

  // The addresses last until the next call.
  std::vector<batch::GeometryAddress> Place(std::span<const assets::GeometryRef* const> geometries);
  // Gives its memory back if little of it is alive.
  void Trim();
  void Clear() { Restart(0); }

  const filament::Texture* texture() const { return texture_.get(); }

 private:
  struct Entry {
    // Tells a living geometry from a new one at the same address.
    std::weak_ptr<const assets::Geometry> source;
    batch::GeometryAddress address;
  };

  const Entry* Find(const assets::GeometryRef& geometry) const;
  size_t LivingTexels() const;
  void Restart(size_t texels);

  DataTexture texture_;
  size_t used_ = 0;
  absl::flat_hash_map<const assets::Geometry*, Entry> entries_;
};

}  // namespace scenecast::render
