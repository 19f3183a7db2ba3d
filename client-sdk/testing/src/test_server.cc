#include <cstring>

#include <fmt/core.h>
#include <scenecast/test_server.h>

#include "client-sdk/testing/src/launch.h"
#include "wire/status/status_macros.h"

namespace scenecast::test {

namespace {

absl::Status CheckClientsUseNoTls() {
  if (Setting("SCENECAST_TLS") != "1" && Setting("SCENECAST_TLS_CA").empty() &&
      Setting("SCENECAST_TLS_CERT").empty())
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the SCENECAST_TLS variables make clients use TLS, which the test's own server does not "
      "serve; unset them");
}

}  // namespace

struct TestServer::Child {
  Child(Launch how, const TestServerOptions& options)
      : launch(std::move(how)), process(launch.Start(options)) {}

  const Launch launch;
  Process process;
  // While it is frozen.
  std::optional<Process> thawer;
  // Once it has been stopped.
  std::optional<Outcome> outcome;
};

TestServer::TestServer() = default;
TestServer::TestServer(TestServer&& other) noexcept = default;
TestServer::~TestServer() { Stop(); }

TestServer& TestServer::operator=(TestServer&& other) noexcept {
  child_.swap(other.child_);
  address_.swap(other.address_);
  return *this;
}

absl::StatusOr<TestServer> TestServer::Start(const TestServerOptions& options) {
  constexpr std::string_view kReady = "listening on ";
  TestServer server;
  server.address_ = options.where.empty() ? Setting("SCENECAST_TEST_SERVER") : options.where;
  ASSIGN_OR_RETURN(const std::optional<Launch> launch,
                   Launch::Of(server.address_.empty() ? "process" : server.address_));
  if (launch) {
    const auto is_tls = [](const std::string& flag) { return flag.starts_with("--tls-"); };
    const bool tls = std::ranges::any_of(options.flags, is_tls);
    if (!tls) RETURN_IF_ERROR(CheckClientsUseNoTls());
    server.child_ = std::make_unique<Child>(*launch, options);
    Child& child = *server.child_;
    const std::optional<std::string> line = child.process.ReadLine(options.patience);
    if (line && line->empty()) return launch->Explain(child.outcome.emplace(child.process.Wait()));
    if (!line || !line->starts_with(kReady)) {
      server.Stop(SIGKILL);
      return absl::DeadlineExceededError(
          fmt::format("the server did not say within {} ms that it listens. Its log:\n{}{}",
                      options.patience.count(), line.value_or(""), server.Log()));
    }
    ASSIGN_OR_RETURN(server.address_, launch->Address(line->substr(kReady.size())));
    // Only the caller knows how to reach one with TLS. It has said that it is ready.
    if (tls) return server;
  }
  const absl::Status healthy = AwaitHealth(
      {.address = server.address_, .timeout = options.patience, .reconnect_for = options.patience});
  if (healthy.ok()) return server;
  return absl::Status(
      healthy.code(),
      fmt::format("{}. {}", std::string(healthy.message()),
                  launch ? "Its log:\n" + server.Log()
                         : "Start it, or set SCENECAST_TEST_SERVER to process or container"));
}

absl::Status TestServer::status() const {
  const std::optional<int> code =
      started() && !child_->outcome ? child_->process.Ended() : std::nullopt;
  if (!code) return absl::OkStatus();
  if (*code <= 128)
    return absl::UnavailableError(fmt::format("the server exited with {}; see its log", *code));
  return absl::UnavailableError(fmt::format(
      "the server died of signal {} ({}); {}", *code - 128, strsignal(*code - 128),
      *code - 128 == SIGKILL ? "if nobody killed it, give it more memory" : "see its log"));
}

std::string TestServer::Log() const {
  if (!started()) return "";
  std::string printed = child_->outcome ? child_->outcome->out : "";
  if (printed.starts_with("web on ")) printed.erase(0, printed.find('\n') + 1);
  return child_->process.Log() + (printed.empty() ? "" : "On stdout: " + printed);
}

bool TestServer::stopped() const { return started() && child_->outcome.has_value(); }

int TestServer::pid() const { return started() ? child_->process.pid() : -1; }

void TestServer::Signal(int signal) const {
  if (started()) child_->launch.Signal(child_->process, signal);
}

void TestServer::Freeze() const {
  if (!started() || stopped() || child_->thawer) return;
  child_->thawer.emplace(child_->launch.Thawer(child_->process));
  Signal(SIGSTOP);
}

void TestServer::Thaw() const {
  if (!started() || !child_->thawer) return;
  Signal(SIGCONT);
  child_->thawer.reset();
}

int TestServer::Stop(int signal) {
  if (!started()) return 0;
  Child& child = *child_;
  if (child.outcome) return child.outcome->exit_code;
  if (!child.process.Ended()) {
    child.launch.Signal(child.process, signal);
    Thaw();
  }
  child.outcome = child.process.Wait(std::chrono::seconds(30));
  if (child.outcome->exit_code != 0) child.launch.Remove();
  return child.outcome->exit_code;
}

}  // namespace scenecast::test
