// TLS, from the files that the flags name.
#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "server/transport/tls_files.h"

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

namespace scenecast::transport {

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServingCredentials(const TlsFiles& files);
// For calls to the other servers of a fleet, which are set up like this one.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> PeerCredentials(const TlsFiles& files);

}  // namespace scenecast::transport
