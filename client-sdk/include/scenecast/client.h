// A Scenecast server, as its client sees it.
#pragma once

#include <scenecast/remote_scene.h>

namespace scenecast {

class Transport;

// Paths of PEM files.
struct TlsOptions {
  // Who signed the server's certificate. Default the system's authorities.
  std::string ca{};
  // For a server that asks for a client certificate.
  std::string cert{};
  std::string key{};
};

struct ClientOptions {
  // HOST:PORT. Empty means $SCENECAST_SERVER, or else 127.0.0.1:7421.
  std::string address{};
  // This client's name in rosters, and in its commits unless it has an access token.
  std::string author{};
  // The deadline of each call.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  // How long a call or a stream goes on trying once its connection has broken. A call also stops at
  // its deadline.
  std::chrono::milliseconds reconnect_for = std::chrono::seconds(30);
  // An access token. Empty means $SCENECAST_TOKEN, or else none.
  std::string token{};
  // Default none, unless $SCENECAST_TLS is 1 or $SCENECAST_TLS_CA, $SCENECAST_TLS_CERT or
  // $SCENECAST_TLS_KEY is set.
  std::optional<TlsOptions> tls{};
};

struct SceneOptions {
  // Delete the scene once it has gone this long with no call and no open view. 0 means never.
  double expire_after_seconds = 0;
  // Keep it out of the server's store.
  bool ephemeral = false;
  // Start with what this scene has, or with what its checkpoint of that name has.
  std::string copy_of{};
  std::string checkpoint{};
  // In place of a checkpoint: what it had at this moment of its history.
  std::optional<Moment> moment{};
  // With no checkpoint: also start with its live state, at its tick.
  bool live = false;
};

struct BackupOptions {
  // Replace a backup that was taken from another server, which is otherwise refused.
  bool replace = false;
};

struct BackupSummary {
  uint64_t scenes = 0;
  // All that the backup has, and those of them that this run copied.
  uint64_t files = 0;
  uint64_t copied_files = 0;
  uint64_t copied_bytes = 0;
};

// Thread-safe and cheap to copy. What it returns may outlive it. With its copies and its scenes it
// is one client, for locks, owned nodes and undo.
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

  // Makes `folder` a backup of every stored scene, which a server opens as its data directory. If
  // the folder holds an earlier backup, it copies only what is new, and that one stays whole until
  // this one is. It has no deadline, and needs the admin role. If something is damaged on the
  // server, it copies all else, and fails as DATA_LOSS.
  absl::StatusOr<BackupSummary> Backup(const std::filesystem::path& folder,
                                       const BackupOptions& options = {}) const;

 private:
  absl::StatusOr<RemoteScene> Create(const std::string& name, const SceneOptions& options,
                                     bool allow_existing) const;

  std::shared_ptr<Transport> transport_;
  ServerInfo info_;
};

// Returns once the server passes gRPC's health check, which needs no token. It asks again for
// `reconnect_for`, within `timeout`.
absl::Status AwaitHealth(const ClientOptions& options = {});

}  // namespace scenecast
