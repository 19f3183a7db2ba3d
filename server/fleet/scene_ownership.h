// The scenes that this server owns. It claims and loads them when they are asked for, and lets them
// go when they are idle, wanted elsewhere or lost.
#pragma once

#include "server/fleet/membership.h"
#include "server/fleet/name_locks.h"
#include "server/scene/catalog.h"

namespace scenecast::fleet {

using SceneRef = std::shared_ptr<scene::Scene>;

// Thread-safe. For a scene that another server owns, the error names that one, as in Elsewhere.
class SceneOwnership {
 public:
  SceneOwnership(scene::Services services, store::Leases& leases, const Membership& membership)
      : services_(std::move(services)), leases_(leases), membership_(membership) {}

  absl::StatusOr<SceneRef> Find(const std::string& name, const scene::RoutingContext& routing);
  // Takes a new scene in. SCENE_MOVED if its name has been taken meanwhile.
  absl::Status Add(const SceneRef& scene, bool ephemeral);
  absl::Status Delete(const v1::DeleteSceneRequest& request, const scene::RoutingContext& routing);
  // Null unless it is loaded. This is no use of it.
  SceneRef Peek(const std::string& name) const;

  // Lets go of the scene that has been idle longest. False if none is idle. It waits for no other
  // scene's work, so it may be called in the middle of any.
  bool UnloadIdlest();

  // As in Catalog.
  size_t size() const;
  std::vector<SceneRef> Loaded() const;
  void Sweep();
  absl::Status CloseAll();

  uint64_t loads() const { return loads_; }
  uint64_t handovers() const { return handovers_; }

 private:
  struct Resident {
    SceneRef scene;
    store::WriteLease write_lease;
    uint64_t term = 0;
    // Since when the proxy has sent its calls only to other servers.
    std::optional<Instant> wanted_elsewhere{};
    // The ID of the latest of those.
    std::string wanted_by{};
    // As the database has it.
    std::string summary{};
  };

  // Null unless it is loaded, open and still ours.
  SceneRef Use(const std::string& name, const scene::RoutingContext& routing);

  // For one more scene.
  absl::Status MakeRoom();
  std::vector<std::string> Names() const;
  void Review(const std::string& name);
  void Describe();
  // These need the name's lock.
  absl::StatusOr<store::WriteLease> Claim(const std::string& name,
                                          const scene::RoutingContext& routing);
  absl::StatusOr<SceneRef> Load(const std::string& name, const scene::RoutingContext& routing);
  absl::StatusOr<SceneRef> Open(const std::string& name, store::WriteLease write_lease);
  absl::Status Admit(Resident resident);
  absl::Status Remove(const std::string& name, const char* fate,
                      const std::optional<scene::Position>& unchanged_since);
  enum class ReleasePolicy : uint8_t { kAnyway, kIfIdle, kToWhoWantsIt };
  absl::Status Unload(const std::string& name, const absl::Status& reason,
                      ReleasePolicy policy = ReleasePolicy::kAnyway);

  const scene::Services services_;
  store::Leases& leases_;
  const Membership& membership_;
  std::atomic<uint64_t> loads_ = 0;
  std::atomic<uint64_t> handovers_ = 0;

  // Held while summaries are written, so that an older one cannot overtake a newer.
  std::mutex describing_mutex_;
  // Taken before `mutex_`. A second one is only tried.
  NameLocks names_;
  mutable std::mutex mutex_;
  std::map<std::string, Resident> residents_;
  bool closed_ = false;
};

}  // namespace scenecast::fleet
