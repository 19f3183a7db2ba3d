// The server's scenes, by name.
#pragma once

#include <map>

#include "server/scene/scene.h"

namespace scenecast::scene {

// Thread-safe.
class SceneRegistry {
 public:
  explicit SceneRegistry(Services services) : services_(std::move(services)) {}

  absl::StatusOr<v1::CreateSceneResponse> Create(const v1::CreateSceneRequest& request);
  // Finding a scene restarts its time to expiry.
  absl::StatusOr<std::shared_ptr<Scene>> Find(const std::string& name);
  absl::Status Delete(const v1::DeleteSceneRequest& request);
  v1::ListScenesResponse List(const v1::ListScenesRequest& request) const;
  size_t size() const;

  // Drops the scenes and connections whose time is up.
  void Expire();
  // Ends every view and wait, for a server that is stopping.
  void CloseAll();

 private:
  std::vector<std::shared_ptr<Scene>> All() const;
  absl::Status Remove(Scene& scene, const char* fate,
                      const std::optional<Position>& unchanged_since);

  const Services services_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Scene>> scenes_;
};

}  // namespace scenecast::scene
