// The renderer's copy of one scene. It is a cache: dropping it loses nothing.
#pragma once

#include "server/batch/batcher.h"
#include "server/render/data_texture.h"
#include "server/render/geometry_heap.h"
#include "server/render/gpu_textures.h"
#include "server/render/light_system.h"
#include "server/render/sprite_table.h"
#include "server/scene/scene.h"

namespace scenecast::render {

class ResidentScene {
 public:
  ResidentScene(Engine& engine, std::shared_ptr<scene::Scene> source, GpuTextures& textures);

  struct Synced {
    scene::Viewpoint viewpoint;
    // How many nodes had to be looked at.
    size_t nodes = 0;
    // A later tick would change the picture.
    bool moving = false;
  };

  // Brings the copy up to the scene's present state, as `shot` sees it.
  Synced Sync(const std::shared_ptr<const scene::Shot>& shot);

  const scene::Scene& source() const { return *source_; }
  const scene::Replica& replica() const { return replica_; }
  const Stage& stage() const { return stage_; }
  const batch::Batcher& batcher() const { return batcher_; }
  const batch::PieceStore& pieces() const { return batcher_.store(); }
  // The pieces' slot table.
  const filament::Texture* slots() const { return slots_.get(); }
  const filament::Texture* sprites() const { return sprites_.texture(); }
  const std::optional<glm::dvec3>& shadow_direction() const { return lights_.shadow_direction(); }
  // Those of its last frame. Holding them keeps them on the GPU.
  std::vector<GpuTextures::Ref>& textures() { return textures_; }
  // The one that its last frame drew from, or null.
  GeometryHeaps::Ref& heap() { return heap_; }
  Instant last_synced() const { return last_synced_; }

 private:
  void UploadSlots();

  std::shared_ptr<scene::Scene> source_;
  std::function<scene::Delta()> take_changes_;
  scene::Replica replica_;
  batch::Batcher batcher_;
  Stage stage_;
  // For the slots and the heap.
  Engine::Reservation reservation_;
  DataTexture slots_;
  SpriteTable sprites_;
  LightSystem lights_;
  std::vector<GpuTextures::Ref> textures_;
  GeometryHeaps::Ref heap_;
  Instant last_synced_;
};

}  // namespace scenecast::render
