#include "server/rpc/credentials.h"

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

#include "server/store/disk.h"
#include "wire/status_macros.h"

namespace scenecast::rpc {
namespace {

absl::StatusOr<std::string> ReadAuthority(const std::string& path) {
  ASSIGN_OR_RETURN(std::string text, store::ReadWhole(path));
  if (text.find("-----BEGIN CERTIFICATE-----") != std::string::npos) return text;
  return absl::InvalidArgumentError(path + " has no PEM certificate");
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServingCredentials(
    const ServerOptions& options) {
  if (options.tls_cert.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      options.tls_client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                    : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  auto& pair = tls.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(pair.cert_chain, store::ReadWhole(options.tls_cert));
  ASSIGN_OR_RETURN(pair.private_key, store::ReadWhole(options.tls_key));
  if (!options.tls_client_ca.empty()) {
    ASSIGN_OR_RETURN(tls.pem_root_certs, ReadAuthority(options.tls_client_ca));
  }
  return grpc::SslServerCredentials(tls);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> PeerCredentials(
    const ServerOptions& options) {
  if (options.tls_cert.empty()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions tls;
  if (!options.peer_ca.empty()) {
    ASSIGN_OR_RETURN(tls.pem_root_certs, ReadAuthority(options.peer_ca));
  }
  if (!options.tls_client_ca.empty()) {
    ASSIGN_OR_RETURN(tls.pem_cert_chain, store::ReadWhole(options.tls_cert));
    ASSIGN_OR_RETURN(tls.pem_private_key, store::ReadWhole(options.tls_key));
  }
  return grpc::SslCredentials(tls);
}

}  // namespace scenecast::rpc
