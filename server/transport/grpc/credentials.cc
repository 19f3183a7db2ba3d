#include "server/transport/grpc/credentials.h"

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

#include "server/store/disk.h"
#include "wire/status/status_macros.h"

namespace scenecast::transport {
namespace {

absl::Status ReadAuthority(const std::string& path, std::string& text) {
  ASSIGN_OR_RETURN(text, store::ReadWhole(path));
  if (text.find("-----BEGIN CERTIFICATE-----") != std::string::npos) return absl::OkStatus();
  return absl::InvalidArgumentError(path + " has no PEM certificate");
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServingCredentials(const TlsFiles& files) {
  if (files.cert.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      files.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                              : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  auto& pair = tls.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(pair.cert_chain, store::ReadWhole(files.cert));
  ASSIGN_OR_RETURN(pair.private_key, store::ReadWhole(files.key));
  if (!files.client_ca.empty()) RETURN_IF_ERROR(ReadAuthority(files.client_ca, tls.pem_root_certs));
  return grpc::SslServerCredentials(tls);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> PeerCredentials(const TlsFiles& files) {
  if (files.cert.empty()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions tls;
  if (!files.peer_ca.empty()) RETURN_IF_ERROR(ReadAuthority(files.peer_ca, tls.pem_root_certs));
  if (!files.client_ca.empty()) {
    ASSIGN_OR_RETURN(tls.pem_cert_chain, store::ReadWhole(files.cert));
    ASSIGN_OR_RETURN(tls.pem_private_key, store::ReadWhole(files.key));
  }
  return grpc::SslCredentials(tls);
}

}  // namespace scenecast::transport
