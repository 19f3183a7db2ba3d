// The renderer's copy of one scene. It is a cache: dropping it loses nothing.
#pragma once

#include "server/batch/items/batcher.h"
#include "server/batch/sensors/item_poses.h"
#include "server/batch/sensors/ray_tracer.h"
#include "server/batch/shadows/shadow_image_cache.h"
#include "server/render/filament/data_texture.h"
#include "server/render/filament/geometry_heap.h"
#include "server/render/filament/light_system.h"
#include "server/render/filament/sky_system.h"
#include "server/render/filament/sprite_table.h"
#include "server/render/history_feed.h"
#include "server/render/passes/floor_shadow_map.h"
#include "server/render/passes/frame_cache.h"
#include "server/render/passes/probe_atlas.h"
#include "server/render/passes/shadow_maps.h"
#include "server/render/scene_feed.h"
#include "server/replica/framing.h"
#include "server/replica/replica_history.h"

namespace scenecast::render {

class ResidentScene {
 public:
  ResidentScene(Engine& engine, std::shared_ptr<SceneFeed> source, GpuTextures& textures);

  // Brings the copy up to the scene's present state, as `shot` sees it. Returns how many nodes had
  // to be looked at.
  size_t Sync(const std::shared_ptr<const scene::Shot>& shot);
  // The same state, as another shot sees it.
  void SwitchShot(const std::shared_ptr<const scene::Shot>& shot);
  // A feed of the scene at an earlier moment, to synchronise at once. Null if that is forgotten.
  std::shared_ptr<SceneFeed> FeedAt(uint64_t moment);
  scene::ReplicaHistory& history() { return history_; }
  // Then this readies it for one camera. Returns whether any trail shows.
  bool Face(const scene::Viewpoint& camera);
  scene::Content content() {
    return {[this] { return batcher_.FramedBounds(); },
            [this] { return batcher_.FramedOutline(); }};
  }
  // It rises whenever a picture of the scene may have changed.
  uint64_t version() const { return version_; }

  const SceneFeed& source() const { return *source_; }
  const scene::Replica& replica() const { return replica_; }
  const FilamentScene& filament_scene() const { return filament_scene_; }
  const batch::Batcher& batcher() const { return batcher_; }
  const batch::ItemStore& items() const { return batcher_.store(); }
  // The items' slot table.
  const filament::Texture* slots() const { return slots_.get(); }
  const filament::Texture* sprites() const { return sprites_.texture(); }
  LightSystem& lights() { return lights_; }
  SkySystem& sky() { return sky_; }
  ProbeAtlas& atlas() { return atlas_; }
  ShadowMaps& shadows() { return shadows_; }
  batch::ShadowImageCache& shadow_images() { return shadow_images_; }
  FloorShadowMap& floor_shadow() { return floor_shadow_; }
  FrameCache& frames() { return frames_; }
  // It gives the same one until the items change, if that is still held.
  std::shared_ptr<const batch::ItemPoses> ItemPoses();
  batch::RayTracer& UseRayTracer();
  // Lets go of what has not been used for a while.
  void Trim(Instant now);
  // Those of its last frame. Holding them keeps them on the GPU.
  std::vector<GpuTextures::Ref>& textures() { return textures_; }
  // The one that its last frame drew from, or null.
  GeometryHeaps::Ref& heap() { return heap_; }

 private:
  std::shared_ptr<SceneFeed> source_;
  std::function<scene::Delta()> take_changes_;
  scene::Replica replica_;
  scene::ReplicaHistory history_;
  // Its own copy holds it.
  std::weak_ptr<HistoryFeed> history_feed_;
  batch::Batcher batcher_;
  batch::ShadowImageCache shadow_images_;
  FilamentScene filament_scene_;
  // For the slots, the heap, the reflections, the sky, the atlas and the shadow maps.
  Engine::Reservation reservation_;
  DataTexture slots_;
  SpriteTable sprites_;
  LightSystem lights_;
  SkySystem sky_;
  ProbeAtlas atlas_;
  ShadowMaps shadows_;
  FloorShadowMap floor_shadow_;
  FrameCache frames_;
  std::vector<GpuTextures::Ref> textures_;
  GeometryHeaps::Ref heap_;
  uint64_t version_ = 0;
  std::weak_ptr<const batch::ItemPoses> item_poses_;
  uint64_t posed_at_ = 0;
  std::optional<batch::RayTracer> ray_tracer_;
  Instant traced_at_;
};

}  // namespace scenecast::render
