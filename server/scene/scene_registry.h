// The scenes of a server that is on its own. It keeps them all loaded.
#pragma once

#include <condition_variable>
#include <future>
#include <list>
#include <map>

#include "server/scene/catalog.h"

namespace scenecast::scene {

class SceneRegistry final : public Catalog {
 public:
  explicit SceneRegistry(Services services) : services_(std::move(services)) {}

  SceneRegistry(const SceneRegistry&) = delete;
  ~SceneRegistry() override;

  // Starts to open what the store has, on other threads. A call about a scene waits for that one
  // alone. A scene that does not open is logged, and stays there as it is: calls about it fail with
  // the cause until it is deleted.
  absl::Status StartLoading();
  // The same, and returns when all are done.
  absl::Status Load();

  absl::StatusOr<v1::CreateSceneResponse> Create(const v1::CreateSceneRequest& request,
                                                 const absl::Status& may_create = {},
                                                 const RoutingContext& routing = {}) override;
  absl::StatusOr<std::shared_ptr<Scene>> Find(const std::string& name,
                                              const RoutingContext& routing = {}) override;
  absl::Status Delete(const v1::DeleteSceneRequest& request,
                      const RoutingContext& routing = {}) override;
  absl::StatusOr<v1::ListScenesResponse> List(const v1::ListScenesRequest& request,
                                              const Scope& scope = nullptr) override;
  size_t size() const override;
  bool holds_its_blobs() const override;
  std::vector<std::shared_ptr<Scene>> Loaded() const override;
  void Sweep() override;
  absl::Status CloseAll() override;

 private:
  struct Entry {
    enum class State { kWaiting, kLoading, kDone };

    // Null unless it has opened. Only then are the others used.
    std::shared_ptr<Scene> scene;
    absl::Status problem{};
    store::WriteLease write_lease{};
    State state = State::kDone;
  };
  using Lock = std::unique_lock<std::mutex>;

  // These three need `mutex_`. The first unlocks it while it works.
  void LoadEntry(Lock& lock, const std::string& name);
  absl::Status AwaitEntry(Lock& lock, const std::string& name);
  bool AllDone() const;
  absl::Status Remove(Scene& scene, const char* fate,
                      const std::optional<Position>& unchanged_since);

  const Services services_;
  // Held, before `mutex_`, while a scene is stored, so that finding another does not wait.
  std::mutex creating_mutex_;
  std::atomic<bool> closed_ = false;
  mutable std::mutex mutex_;
  std::condition_variable loaded_;
  std::map<std::string, Entry> scenes_;
  // One that goes through all, and at most one more for each scene. Last, since they use the rest.
  std::list<std::future<void>> loaders_;
};

}  // namespace scenecast::scene
