#include "server/transport/grpc/credentials.h"

#include <grpc/grpc_security.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

namespace scenecast::transport {
namespace {

// gRPC's own watcher of files would serve a new certificate with the old key, or fail every
// handshake until both have been written. Its C API asks for the configuration at each one.
class ReloadingCredentials final : public grpc::ServerCredentials {
 public:
  explicit ReloadingCredentials(const TlsSource& tls) : tls_(tls) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            tls_.contents()->client_ca.empty()
                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
            Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status Fetch(
      void* pointer, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadingCredentials*>(pointer);
    const std::lock_guard lock(self.mutex_);
    const std::shared_ptr<const TlsContents> contents = self.tls_.contents();
    if (std::exchange(self.given_, contents) == contents)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{contents->key.c_str(), contents->cert.c_str()};
    // gRPC aborts without an authority, even when it asks clients for no certificate.
    const std::string& authority =
        contents->client_ca.empty() ? contents->cert : contents->client_ca;
    *config = grpc_ssl_server_certificate_config_create(authority.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const TlsSource& tls_;
  std::mutex mutex_;
  std::shared_ptr<const TlsContents> given_;
};

std::shared_ptr<grpc::ChannelCredentials> ChannelCredentialsOf(const TlsContents& contents) {
  grpc::SslCredentialsOptions options{.pem_root_certs = contents.peer_ca};
  if (!contents.client_ca.empty()) {
    options.pem_cert_chain = contents.cert;
    options.pem_private_key = contents.key;
  }
  return grpc::SslCredentials(options);
}

}  // namespace

std::shared_ptr<grpc::ServerCredentials> ServingCredentials(const TlsSource* tls) {
  if (tls == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<ReloadingCredentials>(*tls);
}

std::function<std::shared_ptr<grpc::ChannelCredentials>()> PeerCredentials(const TlsSource* tls) {
  return [tls, used = std::shared_ptr<const TlsContents>(),
          credentials = grpc::InsecureChannelCredentials()]() mutable {
    const std::shared_ptr<const TlsContents> contents = tls != nullptr ? tls->contents() : nullptr;
    if (std::exchange(used, contents) != contents) credentials = ChannelCredentialsOf(*contents);
    return credentials;
  };
}

}  // namespace scenecast::transport
