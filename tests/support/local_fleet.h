// Servers, PostgreSQL and HAProxy, all on loopback.
#pragma once

#include <deque>

#include "tests/support/postgres.h"

namespace scenecast::test {

// A self-signed one for 127.0.0.1 and the stem's own name, in STEM.crt and STEM.key. It is its own
// `ca`.
absl::StatusOr<TlsOptions> MakeCertificate(const std::filesystem::path& stem);

// Use it from one thread, but for its const functions.
class LocalFleet {
 public:
  // With places for that many servers, and none running. Each gets `flags`. NOT_FOUND if PostgreSQL
  // is not installed.
  static absl::StatusOr<std::unique_ptr<LocalFleet>> Create(size_t places,
                                                            std::vector<std::string> flags = {});

  Postgres& database() const { return *database_; }
  // A server that is there is stopped first.
  absl::Status Start(size_t place, const std::vector<std::string>& more_flags = {});
  absl::Status StartAll();
  TestServer& server(size_t place) { return *places_.at(place).server; }
  std::string address(size_t place) const { return places_.at(place).grpc.address(); }
  std::string http_port(size_t place) const { return places_.at(place).http.number(); }
  // The place of the server that holds a scene, as the database has it.
  std::optional<size_t> OwnerOf(const std::string& scene) const;

  // From here on, servers start with TLS, and the proxy reaches them by that, as our deployments
  // do.
  absl::StatusOr<TlsOptions> EncryptHops();
  // With the configuration that we ship. NOT_FOUND if it is not installed.
  absl::Status StartProxy();
  // Returns once the proxy sends new calls to that many servers.
  absl::Status AwaitProxy(size_t servers) const;
  ClientOptions ThroughProxy() const {
    return {.address = front_.address(), .tls = TlsOptions{.ca = tls_.ca}};
  }

  std::string proxy_web_url() const { return "https://" + web_front_.address(); }

  std::string Logs() const;

 private:
  struct Place {
    const ReservedPort grpc{};
    const ReservedPort http{};
    const ReservedPort web{};
    std::optional<TestServer> server;
    std::string earlier_logs;
  };

  std::unique_ptr<Postgres> database_;
  std::vector<std::string> flags_;
  std::deque<Place> places_;
  const Scratch folder_{};
  const ReservedPort front_{};
  const ReservedPort web_front_{};
  TlsOptions tls_;
  std::string server_authority_;
  std::optional<Process> proxy_;
};

}  // namespace scenecast::test
