// The contents of the TLS files, which may change as the server runs.
#pragma once

#include <memory>
#include <mutex>

#include <absl/status/statusor.h>
#include <openssl/types.h>

#include "server/transport/tls/tls_files.h"

namespace scenecast::transport {

// What each of TlsFiles held at one time, as PEM. The key is the certificate's.
struct TlsContents {
  std::string cert;
  std::string key;
  std::string client_ca;
  std::string peer_ca;
};

// Thread-safe. New contents are for new connections, and those that are open go on.
class TlsSource {
 public:
  // Null for no TLS.
  static absl::StatusOr<std::unique_ptr<TlsSource>> Open(const TlsFiles& files);
  explicit TlsSource(TlsFiles files) : files_(std::move(files)) {}

  // The same pointer until they change.
  std::shared_ptr<const TlsContents> contents() const;
  // When the certificate expires, in seconds since 1970.
  uint64_t expiry() const;
  // Files that are damaged, or do not yet belong together, leave the contents as they were. It logs
  // what it finds. For one thread.
  void Reload();

 private:
  // Whether the contents changed. Bad files are reported once.
  absl::StatusOr<bool> Read();

  const TlsFiles files_;
  // The digest of the files, or of why they could not be read.
  std::string seen_;
  mutable std::mutex mutex_;
  std::shared_ptr<const TlsContents> contents_;
  uint64_t expiry_ = 0;
};

// Gives a server's context the certificate, its key and any authorities for clients.
absl::Status Configure(const TlsContents& contents, SSL_CTX* context);

}  // namespace scenecast::transport
