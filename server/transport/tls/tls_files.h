// The files that the TLS flags name.
#pragma once

#include <string>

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

}  // namespace scenecast::transport
