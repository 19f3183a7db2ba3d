#include "server/transport/tls/tls_source.h"

#include <array>
#include <vector>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "server/base/telemetry/log.h"
#include "server/store/disk.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::transport {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

std::unique_ptr<BIO, decltype(&BIO_free)> ReaderOf(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

// It fails for a file that is cut short, as one is while it is being written.
absl::StatusOr<std::vector<Certificate>> CertificatesIn(const std::string& pem, const char* flag) {
  std::vector<Certificate> all;
  const auto in = ReaderOf(pem);
  ERR_clear_error();
  while (X509* next = PEM_read_bio_X509(in.get(), nullptr, nullptr, nullptr))
    all.emplace_back(next, X509_free);
  const bool whole = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (whole && !all.empty()) return all;
  return absl::InvalidArgumentError(
      fmt::format("the file of {} has no PEM certificate, or a damaged one", flag));
}

absl::StatusOr<TlsContents> ReadContents(const TlsFiles& files) {
  TlsContents contents;
  for (const auto& [path, text] :
       {std::pair(&files.cert, &contents.cert), std::pair(&files.key, &contents.key),
        std::pair(&files.client_ca, &contents.client_ca),
        std::pair(&files.peer_ca, &contents.peer_ca)}) {
    if (path->empty()) continue;
    ASSIGN_OR_RETURN(*text, store::ReadWhole(*path));
    // An empty authority would mean that none is asked for.
    if (text->empty()) return absl::InvalidArgumentError(*path + " is empty; it must be PEM");
  }
  return contents;
}

}  // namespace

absl::StatusOr<std::unique_ptr<TlsSource>> TlsSource::Open(const TlsFiles& files) {
  if (files.cert.empty()) return nullptr;
  auto source = std::make_unique<TlsSource>(files);
  RETURN_IF_ERROR(source->Read().status());
  return source;
}

std::shared_ptr<const TlsContents> TlsSource::contents() const {
  const std::lock_guard lock(mutex_);
  return contents_;
}

uint64_t TlsSource::expiry() const {
  const std::lock_guard lock(mutex_);
  return expiry_;
}

void TlsSource::Reload() {
  const absl::StatusOr<bool> changed = Read();
  if (!changed.ok()) {
    telemetry::Log(telemetry::Level::kError, "keeping the earlier certificates",
                   {{"error", std::string(changed.status().message())}});
  } else if (*changed) {
    telemetry::Log(telemetry::Level::kInfo, "reloaded the certificates");
  }
}

absl::StatusOr<bool> TlsSource::Read() {
  absl::StatusOr<TlsContents> read = ReadContents(files_);
  const std::string digest = wire::DigestOf(
      read.ok() ? fmt::format("{}|{}|{}|{}", read->cert, read->key, read->client_ca, read->peer_ca)
                : read.status().ToString());
  if (std::exchange(seen_, digest) == digest) return false;
  RETURN_IF_ERROR(read.status());
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> trial(SSL_CTX_new(TLS_server_method()),
                                                                SSL_CTX_free);
  RETURN_IF_ERROR(Configure(*read, trial.get()));
  if (!read->peer_ca.empty()) RETURN_IF_ERROR(CertificatesIn(read->peer_ca, "--peer-ca").status());
  std::tm end{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(trial.get())), &end);
  const std::lock_guard lock(mutex_);
  contents_ = std::make_shared<const TlsContents>(*std::move(read));
  expiry_ = std::max<time_t>(timegm(&end), 0);
  return true;
}

absl::Status Configure(const TlsContents& contents, SSL_CTX* context) {
  ASSIGN_OR_RETURN(const std::vector<Certificate> chain,
                   CertificatesIn(contents.cert, "--tls-cert"));
  // With a password, it does not ask the terminal for one.
  std::string password;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(ReaderOf(contents.key).get(), nullptr, nullptr, password.data()),
      EVP_PKEY_free);
  const bool usable = key != nullptr && SSL_CTX_use_certificate(context, chain[0].get()) == 1 &&
                      SSL_CTX_use_PrivateKey(context, key.get()) == 1 &&
                      SSL_CTX_check_private_key(context) == 1;
  ERR_clear_error();
  if (!usable)
    return absl::InvalidArgumentError(
        "cannot serve TLS; are the TLS files PEM, and is the key the certificate's?");
  for (size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].get());
  if (contents.client_ca.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Certificate> authorities,
                   CertificatesIn(contents.client_ca, "--tls-client-ca"));
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  for (const Certificate& authority : authorities) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get());
    // A browser then offers only the certificates that would do.
    SSL_CTX_add_client_CA(context, authority.get());
  }
  // Without this, it could not resume a session.
  constexpr std::array<uint8_t, 3> kSessions = {'w', 'e', 'b'};
  SSL_CTX_set_session_id_context(context, kSessions.data(), kSessions.size());
  return absl::OkStatus();
}

}  // namespace scenecast::transport
