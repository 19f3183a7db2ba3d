#include "tests/support/local_fleet.h"

#include <fmt/core.h>
#include <sys/un.h>

#include "tests/support/eventually.h"
#include "wire/status/status_macros.h"

namespace scenecast::test {

extern const char kHaproxyConfig[];

namespace {

// Empty if it does not answer.
std::string AskProxy(const std::string& path, const std::string& command) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string answer(1 << 16, '\0');
  const bool asked = connect(socket, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0 &&
                     send(socket, command.data(), command.size(), MSG_NOSIGNAL) > 0;
  answer.resize(
      asked ? std::max<ssize_t>(0, recv(socket, answer.data(), answer.size(), MSG_WAITALL)) : 0);
  close(socket);
  return answer;
}

}  // namespace

absl::StatusOr<TlsOptions> MakeCertificate(const std::filesystem::path& stem) {
  TlsOptions tls{stem.string() + ".crt", stem.string() + ".crt", stem.string() + ".key"};
  const Outcome made =
      Run({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", "/CN=" + stem.filename().string(), "-addext",
            "subjectAltName=IP:127.0.0.1,DNS:" + stem.filename().string(), "-keyout", tls.key,
            "-out", tls.cert}});
  if (made.exit_code != 0)
    return absl::NotFoundError("this needs Debian's package openssl. " + made.err);
  return tls;
}

absl::StatusOr<std::unique_ptr<LocalFleet>> LocalFleet::Create(size_t places,
                                                               std::vector<std::string> flags) {
  auto fleet = std::make_unique<LocalFleet>();
  ASSIGN_OR_RETURN(fleet->database_, Postgres::Create());
  fleet->flags_ = std::move(flags);
  while (fleet->places_.size() < places) fleet->places_.emplace_back();
  return fleet;
}

absl::Status LocalFleet::Start(size_t place, const std::vector<std::string>& more_flags) {
  Place& at = places_.at(place);
  if (at.server) {
    at.server->Stop();
    at.earlier_logs += at.server->Log();
    at.server.reset();
  }
  std::vector<std::string> flags = {"--listen",  at.grpc.address(), "--web",   at.web.address(),
                                    "--metrics", at.http.address(), "--store", database_->url()};
  flags.insert(flags.end(), flags_.begin(), flags_.end());
  flags.insert(flags.end(), more_flags.begin(), more_flags.end());
  ASSIGN_OR_RETURN(at.server, StartProcess(flags));
  return absl::OkStatus();
}

absl::Status LocalFleet::StartAll() {
  for (size_t place = 0; place < places_.size(); ++place) RETURN_IF_ERROR(Start(place));
  return absl::OkStatus();
}

std::optional<size_t> LocalFleet::OwnerOf(const std::string& scene) const {
  const std::string owner = database_
                                ->Sql(
                                    "SELECT address FROM scenecast.scenes JOIN scenecast.servers s "
                                    "ON owner = s.id WHERE name = '" +
                                    scene + "'")
                                .value_or("");
  for (size_t place = 0; place < places_.size(); ++place) {
    if (address(place) == owner) return place;
  }
  return std::nullopt;
}

absl::StatusOr<TlsOptions> LocalFleet::EncryptHops() {
  ASSIGN_OR_RETURN(const TlsOptions tls, MakeCertificate(folder_.path() / "scenecast-server"));
  flags_.insert(flags_.end(), {"--tls-cert", tls.cert, "--tls-key", tls.key, "--peer-ca", tls.ca});
  server_authority_ = tls.ca;
  return tls;
}

absl::Status LocalFleet::StartProxy() {
  constexpr char kProgram[] = "/usr/sbin/haproxy";
  if (!std::filesystem::exists(kProgram))
    return absl::NotFoundError("this needs Debian's package haproxy");
  ASSIGN_OR_RETURN(tls_, MakeCertificate(folder_.path() / "proxy"));
  std::string calls = "backend calls\n";
  std::string watches = "backend watches\n";
  std::string pages = "backend pages\n";
  for (size_t i = 0; i < places_.size(); ++i) {
    calls +=
        fmt::format("  server s{} {} check port {}\n", i, address(i), places_[i].http.number());
    watches += fmt::format("  server s{0} {1} track calls/s{0} max-reuse 0\n", i, address(i));
    pages +=
        fmt::format("  server s{0} {1} track calls/s{0} proto h1\n", i, places_[i].web.address());
  }
  const std::string control = "global\n  log stderr format raw local0 notice\n  stats socket " +
                              (folder_.path() / "control").string() + "\n";
  proxy_.emplace(Command{
      {kProgram, "-f", folder_.Write("control.cfg", control), "-f",
       folder_.Write("haproxy.cfg", kHaproxyConfig), "-f",
       folder_.Write("servers.cfg", calls + watches + pages)},
      {"SCENECAST_BIND=" + front_.address(), "SCENECAST_WEB_BIND=" + web_front_.address(),
       "SCENECAST_CERT=" + tls_.cert, "SCENECAST_MAX_CLIENTS=400",
       "SCENECAST_SERVER_CA" + (server_authority_.empty() ? "" : "=" + server_authority_)}});
  return AwaitProxy(std::ranges::count_if(
      places_, [](const Place& place) { return place.server && !place.server->stopped(); }));
}

absl::Status LocalFleet::AwaitProxy(size_t servers) const {
  const auto reached = [&] {
    const std::string table = AskProxy(folder_.path() / "control", "show stat calls 4 -1\n");
    size_t up = 0;
    for (size_t at = 0; (at = table.find(",UP,", at + 1)) != std::string::npos;) ++up;
    // One that is "UP 1/2" is in doubt.
    return !table.empty() && up == servers && table.find(",UP ") == std::string::npos;
  };
  if (Eventually([&] { return proxy_->Ended() || reached(); }) && !proxy_->Ended())
    return absl::OkStatus();
  return absl::InternalError(
      fmt::format("HAProxy did not come to have {} servers: {}", servers, proxy_->Log()));
}

std::string LocalFleet::Logs() const {
  std::string logs = proxy_ ? "HAProxy:\n" + proxy_->Log() : "";
  for (size_t i = 0; i < places_.size(); ++i)
    logs += fmt::format("Server {}:\n{}{}", i, places_[i].earlier_logs,
                        places_[i].server ? places_[i].server->Log() : "");
  return logs;
}

}  // namespace scenecast::test
