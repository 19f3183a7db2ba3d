#include "server/render/resident_scenes.h"

namespace scenecast::render {

ResidentScenes::ResidentScenes(Engine& engine, RenderResources& resources, const Limits& limits)
    : engine_(engine), resources_(resources), limits_(limits) {
  // The rest of a card is for the driver, the encoders and Filament's own targets.
  if (const uint64_t card = engine.device().memory_bytes; card > 0)
    limits_.max_video_memory_bytes = std::min(limits.max_video_memory_bytes, card / 4 * 3);
  engine.OnPoolFull([this] { MakeRoomInPool(); });
}

ResidentScene& ResidentScenes::Synchronized(const std::shared_ptr<SceneFeed>& scene,
                                            const std::shared_ptr<const scene::Shot>& shot) {
  // Slots have 24 bits, and one that starts again has none stranded.
  DropIf(
      [](const ResidentScene& resident) { return resident.items().table().stranded() > 1 << 22; });
  const auto found = std::ranges::find_if(
      scenes_, [&](const ResidentScene& resident) { return &resident.source() == scene.get(); });
  if (found == scenes_.end()) {
    scenes_.emplace_front(engine_, scene, resources_.scene_pass.textures());
  } else {
    scenes_.splice(scenes_.begin(), scenes_, found);
  }
  FinishPicturesOf(scenes_.front());
  nodes_synced_ += scenes_.front().Sync(shot);
  return scenes_.front();
}

void ResidentScenes::Track(const std::shared_ptr<PictureReadback>& picture) {
  if (picture->needed_scene() != nullptr) pictures_.push_back(picture);
}

void ResidentScenes::FinishPicturesOf(const ResidentScene& resident) {
  std::erase_if(pictures_, [&](const std::weak_ptr<PictureReadback>& entry) {
    const std::shared_ptr<PictureReadback> picture = entry.lock();
    // It keeps any error for its owner.
    if (picture != nullptr && picture->needed_scene() == &resident) picture->Finish().IgnoreError();
    return picture == nullptr || picture->needed_scene() == nullptr;
  });
}

size_t ResidentScenes::DropIf(absl::FunctionRef<bool(const ResidentScene&)> unwanted) {
  return scenes_.remove_if([&](const ResidentScene& resident) {
    if (!unwanted(resident)) return false;
    FinishPicturesOf(resident);
    return true;
  });
}

void ResidentScenes::DropOldest() {
  FinishPicturesOf(scenes_.back());
  scenes_.pop_back();
}

// Any one scene fits the pool, so evicting the others always makes room for the one being drawn.
void ResidentScenes::MakeRoomInPool() {
  const uint64_t before = engine_.reserved();
  resources_.scene_pass.textures().DropUnused();
  if (engine_.reserved() < before) return;
  if (scenes_.empty()) std::abort();
  DropOldest();
}

absl::Status ResidentScenes::FitMemory() {
  const auto over = [&] { return engine_.memory_bytes() > limits_.max_video_memory_bytes; };
  while (over()) {
    resources_.scene_pass.textures().DropUnused();
    resources_.executor.targets().Clear();
    if (!over() || scenes_.size() <= 1) break;
    DropOldest();
  }
  absl::Status fits = CheckLimit(limits_, &Limits::max_video_memory_bytes, engine_.memory_bytes(),
                                 "bytes of video memory for the picture");
  if (fits.ok()) return fits;
  DropOldest();
  resources_.scene_pass.Trim(/*idle=*/true);
  resources_.blended_layers.Trim();
  return fits;
}

void ResidentScenes::Trim() {
  const size_t dropped =
      DropIf([](const ResidentScene& resident) { return !resident.source().open(); });
  for (ResidentScene& resident : scenes_) {
    resident.Trim(SteadyNow());
    if (resident.heap() != nullptr && resident.heap()->Wasteful(resident.source().geometry_bytes()))
      resident.heap() = nullptr;
  }
  const bool idle = dropped > 0 && scenes_.empty();
  resources_.compositor.Trim();
  resources_.scene_pass.Trim(idle);
  resources_.lods.Trim(SteadyNow());
  if (!idle) return;
  resources_.blended_layers.Trim();
  resources_.executor.Clear();
  resources_.typesetter.Clear();
  resources_.lens_maps.Clear();
}

}  // namespace scenecast::render
