// TLS, from the files that the flags name.
#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

namespace scenecast::transport {

// Paths of PEM files. With no certificate there is no TLS.
struct TlsFiles {
  std::string cert;
  std::string key;
  // With this, each client needs a certificate that it signed.
  std::string client_ca;
  // What signed the certificates of the fleet. Default the system's authorities.
  std::string peer_ca;
};

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServingCredentials(const TlsFiles& files);
// For calls to the other servers of a fleet, which are set up like this one.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> PeerCredentials(const TlsFiles& files);

}  // namespace scenecast::transport
