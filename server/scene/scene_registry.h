// The server's scenes, by name.
#pragma once

#include <map>

#include "server/scene/scene.h"

namespace scenecast::scene {

// Which scenes a caller may know of. Null means all.
using Scope = std::function<bool(const std::string&)>;

// Thread-safe.
class SceneRegistry {
 public:
  explicit SceneRegistry(Services services) : services_(std::move(services)) {}

  // Opens what the store has. A scene that does not open is logged, and stays there as it is: calls
  // about it fail with the cause until it is deleted.
  absl::Status Load();
  bool all_loaded() const;

  // `may_create` is asked only if the scene is missing.
  absl::StatusOr<v1::CreateSceneResponse> Create(const v1::CreateSceneRequest& request,
                                                 const absl::Status& may_create = {},
                                                 const Scope& scope = nullptr);
  // Finding a scene restarts its time to expiry.
  absl::StatusOr<std::shared_ptr<Scene>> Find(const std::string& name,
                                              const Scope& scope = nullptr);
  absl::Status Delete(const v1::DeleteSceneRequest& request, const Scope& scope = nullptr);
  v1::ListScenesResponse List(const v1::ListScenesRequest& request,
                              const Scope& scope = nullptr) const;
  size_t size() const;

  // Sweeps each scene, and deletes those whose time is up.
  void Sweep();
  // Saves them, and ends every view and wait, for a server that is stopping.
  absl::Status CloseAll();

 private:
  struct Entry {
    // Null if it did not open. Only then are the others set.
    std::shared_ptr<Scene> scene;
    absl::Status problem{};
    int64_t stored_id = 0;
  };

  absl::StatusOr<std::shared_ptr<Scene>> Open(const std::string& name, int64_t id) const;
  absl::Status Copy(const v1::CreateSceneRequest& request, const Scope& scope, Scene& scene);
  std::vector<std::shared_ptr<Scene>> All() const;
  absl::Status Remove(Scene& scene, const char* fate,
                      const std::optional<Position>& unchanged_since);

  const Services services_;
  // Held, before `mutex_`, while a scene is made and stored, so that finding another does not wait.
  std::mutex creating_mutex_;
  bool closed_ = false;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> scenes_;
};

}  // namespace scenecast::scene
