// A Scenecast server, as its client sees it.
#pragma once

#include <scenecast/remote_scene.h>

namespace scenecast {

class Transport;

struct ClientOptions {
  // HOST:PORT. Empty means $SCENECAST_SERVER, or else 127.0.0.1:7421.
  std::string address{};
  // Recorded with this client's commits.
  std::string author{};
  // The deadline of each call.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
};

struct SceneOptions {
  // Delete the scene once it has gone this long with no call and no open view. 0 means never.
  double expire_after_seconds = 0;
};

// Thread-safe and cheap to copy. What it returns may outlive it.
class Client {
 public:
  // UNAVAILABLE, at once, if no server is at the address.
  static absl::StatusOr<Client> Connect(const ClientOptions& options = {});

  const std::string& address() const;
  // As the server gave it on connecting.
  const ServerInfo& info() const { return info_; }
  absl::StatusOr<std::map<std::string, uint64_t>> Stats() const;

  // Creates the scene if it is missing. `options` apply only then.
  absl::StatusOr<RemoteScene> OpenScene(const std::string& name,
                                        const SceneOptions& options = {}) const;
  // ALREADY_EXISTS if it exists.
  absl::StatusOr<RemoteScene> CreateScene(const std::string& name,
                                          const SceneOptions& options = {}) const;
  // NOT_FOUND if it is missing.
  absl::StatusOr<RemoteScene> GetScene(const std::string& name) const;
  // In order of name.
  absl::StatusOr<std::vector<SceneInfo>> ListScenes() const;
  // With `unchanged_since`, ABORTED if it was edited after that.
  absl::Status DeleteScene(const std::string& name,
                           const std::optional<Position>& unchanged_since = {}) const;

 private:
  absl::StatusOr<RemoteScene> Create(const std::string& name, const SceneOptions& options,
                                     bool allow_existing) const;

  std::shared_ptr<Transport> transport_;
  ServerInfo info_;
};

}  // namespace scenecast
