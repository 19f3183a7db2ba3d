// The address that the server listens on.
#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace scenecast::app {

struct ListenAddress {
  // As given, with the brackets of an IPv6 address.
  std::string host;
  int port = 0;
  bool loopback = true;
};

// Parses HOST:PORT and tries binding it, because gRPC does not say why it could not. An address
// beyond loopback needs `insecure`.
absl::StatusOr<ListenAddress> CheckListenAddress(const char* flag, const std::string& text,
                                                 bool insecure);

// `given`, once it is checked, or else `listening`, with the machine's name for a host that means
// any.
absl::StatusOr<std::string> AddressToAdvertise(const std::string& given,
                                               const std::string& listening);

}  // namespace scenecast::app
