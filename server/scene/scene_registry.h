// The scenes of a server that is on its own. It has them all loaded.
#pragma once

#include <map>

#include "server/scene/catalog.h"

namespace scenecast::scene {

class SceneRegistry final : public Catalog {
 public:
  explicit SceneRegistry(Services services) : services_(std::move(services)) {}

  // Opens what the store has. A scene that does not open is logged, and stays there as it is: calls
  // about it fail with the cause until it is deleted.
  absl::Status Load();

  absl::StatusOr<v1::CreateSceneResponse> Create(const v1::CreateSceneRequest& request,
                                                 const absl::Status& may_create = {},
                                                 const Visitor& visitor = {}) override;
  absl::StatusOr<std::shared_ptr<Scene>> Find(const std::string& name,
                                              const Visitor& visitor = {}) override;
  absl::Status Delete(const v1::DeleteSceneRequest& request, const Visitor& visitor = {}) override;
  absl::StatusOr<v1::ListScenesResponse> List(const v1::ListScenesRequest& request,
                                              const Scope& scope = nullptr) override;
  size_t size() const override;
  bool holds_its_blobs() const override;
  void Sweep() override;
  absl::Status CloseAll() override;

 private:
  struct Entry {
    // Null if it did not open. Only then are the others used.
    std::shared_ptr<Scene> scene;
    absl::Status problem{};
    store::Tenure tenure{};
  };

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
