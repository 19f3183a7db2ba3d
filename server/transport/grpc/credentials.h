// TLS, from the files that the flags name.
#pragma once

#include <functional>
#include <memory>

#include "server/transport/tls/tls_source.h"

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

namespace scenecast::transport {

// `tls` is null for no TLS, and outlives the results. They follow its changes.
std::shared_ptr<grpc::ServerCredentials> ServingCredentials(const TlsSource* tls);
// For calls to the other servers of a fleet, which are set up like this one. The function gives the
// same pointer until the files change, and its calls must not overlap.
std::function<std::shared_ptr<grpc::ChannelCredentials>()> PeerCredentials(const TlsSource* tls);

}  // namespace scenecast::transport
