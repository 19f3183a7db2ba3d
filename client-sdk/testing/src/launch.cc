#include "client-sdk/testing/src/launch.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <unistd.h>

#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using Words = std::vector<std::string>;

constexpr char kPort[] = "7421";

bool CanRun(const std::string& program) {
  if (program.find('/') != std::string::npos) return access(program.c_str(), X_OK) == 0;
  const Words folders = absl::StrSplit(Setting("PATH"), ':', absl::SkipEmpty());
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return access((folder + "/" + program).c_str(), X_OK) == 0;
  });
}

absl::StatusOr<Words> FindEngine() {
  const Words chosen =
      absl::StrSplit(Setting("SCENECAST_CONTAINER_ENGINE"), ' ', absl::SkipEmpty());
  if (!chosen.empty() && CanRun(chosen.front())) return chosen;
  for (const char* engine : {"podman", "docker"}) {
    if (chosen.empty() && CanRun(engine)) return Words{engine};
  }
  return absl::NotFoundError(fmt::format(
      "there is no container engine: {}. Install podman or Docker, name yours in "
      "SCENECAST_CONTAINER_ENGINE, or set SCENECAST_TEST_SERVER=process",
      chosen.empty() ? "neither podman nor docker is on PATH" : "cannot find " + chosen.front()));
}

void Append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Words LimitsFor(const Words& engine) {
  const auto is_podman = [](const std::string& word) { return word.ends_with("podman"); };
  if (std::ranges::none_of(engine, is_podman) || (geteuid() != 0 && engine.front() != "sudo"))
    return {};
  return {"--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"};
}

absl::StatusOr<std::optional<Launch>> Launch::Of(const std::string& where) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(where, absl::MaxSplits(':', 1));
  Launch launch;
  launch.what_ = parts.second;
  if (parts.first == "container") {
    absl::StatusOr<Words> engine = FindEngine();
    if (!engine.ok()) return engine.status();
    launch.engine_ = *std::move(engine);
    launch.container_name_ = "scenecast-test-" + wire::RandomHex(6);
    if (launch.what_.empty()) launch.what_ = "localhost/scenecast";
    return launch;
  }
  if (parts.first != "process") {
    const size_t before_port = where.find_last_not_of("0123456789");
    if (!parts.second.empty() && where[before_port] == ':') return std::nullopt;
    return absl::InvalidArgumentError(fmt::format(
        "SCENECAST_TEST_SERVER is \"{}\"; it must be process[:PROGRAM], container[:IMAGE] or "
        "HOST:PORT",
        where));
  }
  if (launch.what_.empty()) {
    const std::string beside = Program("scenecast-server");
    launch.what_ = CanRun(beside) ? beside : "scenecast-server";
  }
  if (CanRun(launch.what_)) return launch;
  return absl::NotFoundError(
      fmt::format("cannot find the program {}. Install the package scenecast-server, or set "
                  "SCENECAST_TEST_SERVER to process:PROGRAM, container or HOST:PORT",
                  launch.what_));
}

Command Launch::Start(const TestServerOptions& options) const {
  Words words = engine_;
  if (container()) {
    Append(words, {"run", "--rm", "--interactive", "--pull=never", "--name", container_name_,
                   "--read-only", "--cap-drop=all", "--no-healthcheck", "--publish",
                   std::string("127.0.0.1::") + kPort, "--entrypoint", "scenecast-server"});
    Append(words, LimitsFor(engine_));
    Append(words, options.container_options);
    Append(words, {what_, "--listen", std::string("0.0.0.0:") + kPort, "--insecure"});
  } else {
    words = {what_, "--listen", "127.0.0.1:0"};
  }
  // The default web port could be another test's. The last of a repeated flag counts.
  Append(words, {"--stop-with-stdin", "--web", "off"});
  // A test must not touch the scenes that its user keeps.
  const auto names_storage = [](const std::string& flag) {
    return flag.starts_with("--data-dir") || flag.starts_with("--store");
  };
  if (std::ranges::none_of(options.flags, names_storage)) words.emplace_back("--in-memory");
  Append(words, options.flags);
  // A test must not join the fleet that its user happens to run.
  return {
      .arguments = words, .environment = {"DISPLAY", "SCENECAST_STORE"}, .tether = Tether::kInput};
}

Outcome Launch::RunEngine(const Words& arguments) const {
  Words words = engine_;
  Append(words, arguments);
  return Run({words});
}

absl::StatusOr<std::string> Launch::Address(const std::string& announced) const {
  if (!container()) return announced;
  const Outcome port = RunEngine({"port", container_name_, std::string(kPort) + "/tcp"});
  if (port.out.starts_with("127.0.0.1:")) return port.out.substr(0, port.out.find('\n'));
  return absl::UnavailableError("the container's port was not published on loopback: " + port.err);
}

void Launch::Signal(const Process& started, int signal) const {
  if (container()) {
    RunEngine({"kill", "--signal", std::to_string(signal), container_name_});
  } else if (signal == SIGSTOP) {
    started.Freeze();
  } else {
    started.Signal(signal);
  }
}

Command Launch::Thawer(const Process& started) const {
  Words words = {"sh", "-c", R"(read -r _; "$@")", "sh"};
  Append(words, engine_);
  Append(words, container() ? Words{"kill", "--signal", "CONT", container_name_}
                            : Words{"kill", "-CONT", std::to_string(started.pid())});
  return {.arguments = words, .tether = Tether::kInput};
}

void Launch::Remove() const {
  if (container()) RunEngine({"rm", "--force", "--volumes", container_name_});
}

absl::Status Launch::Explain(const Outcome& outcome) const {
  // Both engines exit with this for a failure of their own.
  constexpr int kEngineFailed = 125;
  if (container() && (absl::StrContains(outcome.err, "image not known") ||
                      absl::StrContains(outcome.err, "No such image"))) {
    return absl::NotFoundError(fmt::format(
        "{0} has no image {1}. Build it with ./run image in Scenecast's checkout, or get it with "
        "{0} pull",
        absl::StrJoin(engine_, " "), what_));
  }
  if (container() && outcome.exit_code >= kEngineFailed && outcome.exit_code < 128) {
    return absl::UnavailableError(fmt::format(
        "{0} cannot run {1}. See that \"{0} run {1} --check\" works for this user, or choose "
        "another engine in SCENECAST_CONTAINER_ENGINE. It said:\n{2}",
        absl::StrJoin(engine_, " "), what_, outcome.err));
  }
  return absl::UnavailableError(fmt::format("{} did not start, and exited with {}. Its log:\n{}",
                                            what_, outcome.exit_code, outcome.err));
}

}  // namespace scenecast::test
