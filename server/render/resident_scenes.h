// The scenes that the renderer has a copy of, within the engine's pool and the budget of video
// memory.
#pragma once

#include <list>

#include "server/render/passes/picture_readback.h"

namespace scenecast::render {

class ResidentScenes {
 public:
  ResidentScenes(Engine& engine, RenderResources& resources, const Limits& limits);
  ResidentScenes(const ResidentScenes&) = delete;

  // As `shot` sees it now. It is the last that would be dropped to make room.
  ResidentScene& Synchronized(const std::shared_ptr<SceneFeed>& scene,
                              const std::shared_ptr<const scene::Shot>& shot);
  // The one that was synchronised last is then the first to go when memory is short.
  void DemoteLatest() { scenes_.splice(scenes_.end(), scenes_, scenes_.begin()); }
  // The picture is finished before the scene that it needs changes or goes.
  void Track(const std::shared_ptr<PictureReadback>& picture);

  // Frees what can be made again, and then other scenes, until the rest fits. If it does not, the
  // last that was synchronised goes too, and the result is LIMIT_EXCEEDED.
  absl::Status FitMemory();
  // Drops those that are closed.
  void Trim();

  size_t size() const { return scenes_.size(); }
  uint64_t nodes_synced() const { return nodes_synced_; }
  // Before its items change.
  void FinishPicturesOf(const ResidentScene& resident);

 private:
  size_t DropIf(absl::FunctionRef<bool(const ResidentScene&)> unwanted);
  void DropOldest();
  void MakeRoomInPool();

  Engine& engine_;
  RenderResources& resources_;
  Limits limits_;
  // The latest drawn comes first.
  std::list<ResidentScene> scenes_;
  std::vector<std::weak_ptr<PictureReadback>> pictures_;
  uint64_t nodes_synced_ = 0;
};

}  // namespace scenecast::render
