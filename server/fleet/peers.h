// This server's calls to the others of its fleet.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <thread>

#include "server/base/call/call.h"
#include "server/store/postgres/leases.h"

namespace grpc {
class ChannelCredentials;
class ChannelInterface;
class ClientContext;

class Status;
}  // namespace grpc

namespace scenecast::fleet {

struct PeerCall {
  store::Member peer;
  std::shared_ptr<grpc::ChannelInterface> channel;
  std::shared_ptr<grpc::ClientContext> context;
  Instant since;
  // The client's call that it serves, or null.
  const Call* parent = nullptr;

  // With the peer's reason. A call that broke is UNAVAILABLE.
  absl::Status StatusOf(const grpc::Status& finished) const;
};

// It gives another pointer once the certificates have changed.
using CredentialSource = std::function<std::shared_ptr<grpc::ChannelCredentials>()>;

// Thread-safe.
class Peers {
 public:
  Peers(CredentialSource credentials, std::string secret)
      : credentials_(std::move(credentials)), secret_(std::move(secret)) {}

  // SCENE_MOVED if there is no connection in a moment, so a call fails like that only before it is
  // made. With `parent`, it has that one's deadline, and is cancelled with it.
  absl::StatusOr<std::shared_ptr<const PeerCall>> Begin(const store::Member& peer,
                                                        const Call* parent = nullptr);
  // Cancels the calls to all other servers that began before `asked`. A frozen one would never end
  // them.
  void KeepOnly(const std::vector<store::Member>& peers, Instant asked);

  // Whether a call with this value in its fleet header comes from a server of the fleet.
  bool IsPeer(const std::string& header) const;

 private:
  void PassOnCancellations(const std::stop_token& stop);

  const CredentialSource credentials_;
  const std::string secret_;
  std::mutex mutex_;
  // By ID, so that a server that starts again at the same address gets a new one.
  std::map<std::string, std::shared_ptr<grpc::ChannelInterface>> channels_;
  // What those were made with.
  std::shared_ptr<grpc::ChannelCredentials> in_use_;
  std::list<PeerCall> calls_;
  std::condition_variable_any begun_;
  std::jthread canceller_{[this](const std::stop_token& stop) { PassOnCancellations(stop); }};
};

}  // namespace scenecast::fleet
