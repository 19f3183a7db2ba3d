// The scenes that this server owns. It claims and loads them when they are asked for, and lets them
// go when they are idle, wanted elsewhere or lost.
#pragma once

#include "server/fleet/membership.h"
#include "server/fleet/name_locks.h"
#include "server/scene/catalog.h"

namespace scenecast::fleet {

using SceneRef = std::shared_ptr<scene::Scene>;

// Thread-safe. For a scene that another server owns, the error names that one, as in Elsewhere.
class Tenancy {
 public:
  Tenancy(scene::Services services, store::Leases& leases, const Membership& membership)
      : services_(std::move(services)), leases_(leases), membership_(membership) {}

  absl::StatusOr<SceneRef> Find(const std::string& name, const scene::Visitor& visitor);
  // Takes a new scene in. SCENE_MOVED if its name has been taken meanwhile.
  absl::Status Add(const SceneRef& scene, bool ephemeral);
  absl::Status Delete(const v1::DeleteSceneRequest& request, const scene::Visitor& visitor);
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
    store::Tenure tenure;
    uint64_t term = 0;
    // Since when the proxy has sent its calls only to other servers.
    std::optional<Instant> wanted_elsewhere{};
    // The ID of the latest of those.
    std::string wanted_by{};
    // As the database has it.
    std::string summary{};
  };

  // Null unless it is loaded, open and still ours.
  SceneRef Use(const std::string& name, const scene::Visitor& visitor);

  // For one more scene.
  absl::Status MakeRoom();
  std::vector<std::string> Names() const;
  void Review(const std::string& name);
  void Describe();
  // These need the name's lock.
  absl::StatusOr<store::Tenure> Claim(const std::string& name, const scene::Visitor& visitor);
  absl::StatusOr<SceneRef> Load(const std::string& name, const scene::Visitor& visitor);
  absl::StatusOr<SceneRef> Open(const std::string& name, store::Tenure tenure);
  absl::Status Admit(Resident resident);
  absl::Status Remove(const std::string& name, const char* fate,
                      const std::optional<scene::Position>& unchanged_since);
  enum class Leaving : uint8_t { kAnyway, kIfIdle, kToWhoWantsIt };
  absl::Status Unload(const std::string& name, const absl::Status& reason,
                      Leaving leaving = Leaving::kAnyway);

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
