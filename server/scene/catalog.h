// The scenes that a server can reach, by name.
#pragma once

#include "server/scene/scene.h"
#include "server/store/store.h"

namespace scenecast::scene {

// Which scenes a caller may know of. Null means all.
using Scope = std::function<bool(const std::string&)>;

// Who asks for a scene, and how the call got here.
struct RoutingContext {
  Scope scope{};
  // A proxy chose the call's first server by the scene's name.
  bool routed = false;
  // That was another server, which passed it on.
  bool forwarded = false;
  // The ID of that server.
  std::string forwarder{};
  // A scene that only shows what its owner has will do.
  bool may_follow = false;
};

// Thread-safe.
class Catalog {
 public:
  virtual ~Catalog() = default;

  // `may_create` is asked only if the scene is missing.
  virtual absl::StatusOr<v1::CreateSceneResponse> Create(const v1::CreateSceneRequest& request,
                                                         const absl::Status& may_create,
                                                         const RoutingContext& routing) = 0;
  // Finding a scene restarts its time to expiry.
  virtual absl::StatusOr<std::shared_ptr<Scene>> Find(const std::string& name,
                                                      const RoutingContext& routing) = 0;
  virtual absl::Status Delete(const v1::DeleteSceneRequest& request,
                              const RoutingContext& routing) = 0;
  virtual absl::StatusOr<v1::ListScenesResponse> List(const v1::ListScenesRequest& request,
                                                      const Scope& scope) = 0;
  // Of those that are this server's.
  virtual size_t size() const = 0;
  // False if a stored scene needs blobs that nothing here holds.
  virtual bool holds_its_blobs() const = 0;

  // Those that are in memory and are this server's.
  virtual std::vector<std::shared_ptr<Scene>> Loaded() const = 0;

  // Sweeps each scene, and deletes those whose time is up. Call it about once a second, even while
  // an earlier call still waits for some scene.
  virtual void Sweep() = 0;
  // Saves them, and ends every view and wait, for a server that is stopping.
  virtual absl::Status CloseAll() = 0;
};

// To free memory, drops the history that keeps the asset that was replaced longest ago. False if
// there is none.
bool ForgetOldestReplacedAsset(const Catalog& catalog);

absl::Status ShuttingDown();
// It suggests the nearest of `known` that is in the scope.
absl::Status NoSuchScene(const std::string& name, const std::vector<std::string>& known,
                         const Scope& scope);
// SCENE_NOT_FOUND, for one that was there. `fate` reads as "was deleted".
absl::Status Gone(const std::string& name, const char* fate);
// ALREADY_EXISTS, unless the request allows that.
absl::StatusOr<v1::CreateSceneResponse> Existing(const v1::CreateSceneRequest& request,
                                                 const Scene& scene);
std::optional<Position> ConditionOf(const v1::DeleteSceneRequest& request);

// Adds the next scene of a list. Null, with the token for the next page set, if this one is full.
v1::SceneInfo* AddToPage(const v1::ListScenesRequest& request, v1::ListScenesResponse& page);

// An error says that the stored scene does not open, and why.
absl::StatusOr<std::shared_ptr<Scene>> OpenStored(const std::string& name,
                                                  const store::WriteLease& write_lease,
                                                  const Services& services);

// What the copy of `source` that is asked for starts with.
absl::StatusOr<Checkpoint> ContentToCopy(Scene& source, const v1::CreateSceneRequest& request);
// In memory alone, and empty unless `source` is given. That is asked only if `request` wants a
// copy.
absl::StatusOr<std::shared_ptr<Scene>> NewScene(
    const v1::CreateSceneRequest& request, const Services& services,
    const std::function<absl::StatusOr<Checkpoint>()>& source);

}  // namespace scenecast::scene
