// The vertices and indices of geometries, in textures that scenes share.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "server/render/filament/heap_layout.h"
#include "server/render/filament/upload_budget.h"

namespace scenecast::render {

using Geometries = std::span<const assets::GeometryRef* const>;

// A cache that fills from the front. A frame draws from one alone.
class GeometryHeap {
 public:
  GeometryHeap(Engine& engine, size_t texels);

  // The texels of those that it has no place for yet.
  size_t Missing(Geometries geometries) const;
  size_t room() const { return texture_.capacity() - used_; }
  // Frees what lies after the last that is alive, such as the trails of earlier frames.
  void Reclaim();
  // So little of it is alive, or may be wanted by a scene of this much geometry, that a new one
  // would save memory.
  bool Wasteful(uint64_t scene_bytes) const;

  // It has room for them. They are whole if the budget allowed all that it was asked.
  std::vector<batch::GeometryAddress> Place(Geometries geometries, UploadBudget& budget);

  const filament::Texture* texture() const { return texture_.get(); }

 private:
  struct Entry {
    // Tells a living family from a new one at the same address.
    std::weak_ptr<const void> family;
    size_t base = 0;
    size_t texels = 0;
    // How many have been written.
    size_t vertices = 0;
    size_t index_texels = 0;
    // Of the version that was written.
    std::vector<uint64_t> stamps;
  };

  static void Fill(const assets::Geometry& geometry, Entry& entry, HeapWriter& writer,
                   UploadBudget& budget);

  DataTexture texture_;
  size_t used_ = 0;
  absl::flat_hash_map<const void*, Entry> entries_;
};

// A scene that outgrows its heap moves to another, so the scenes that stay are not held up.
class GeometryHeaps {
 public:
  using Ref = std::shared_ptr<GeometryHeap>;

  explicit GeometryHeaps(Engine& engine) : engine_(engine) {}

  // Makes `heap`, which may be null, one with room for the geometries. If any has, it is the one
  // that lacks the least. `scene_bytes` is for all of the scene's, seen or not. It is null while a
  // new one waits for the budget.
  void Choose(Geometries geometries, uint64_t scene_bytes, UploadBudget& budget, Ref& heap);

 private:
  Engine& engine_;
  std::vector<std::weak_ptr<GeometryHeap>> heaps_;
};

}  // namespace scenecast::render
