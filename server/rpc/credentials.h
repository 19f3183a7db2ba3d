// TLS, from the files that the options name.
#pragma once

#include "server/rpc/server.h"

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

namespace scenecast::rpc {

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServingCredentials(
    const ServerOptions& options);
// For calls to the other servers of a fleet, which are set up like this one.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> PeerCredentials(
    const ServerOptions& options);

}  // namespace scenecast::rpc
