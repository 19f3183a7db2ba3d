// scenecast-server: holds scenes, and renders them for its clients.

#include <csignal>

#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "server/render/stdout_guard.h"
#include "server/rpc/server.h"

namespace scenecast {
namespace {

void AddLimitFlags(CLI::App& app, Limits& limits) {
  for (const LimitInfo& limit : AllLimits()) {
    std::string flag = std::string("--") + limit.name;
    std::ranges::replace(flag, '_', '-');
    app.add_option(flag, limits.*limit.field, limit.meaning)
        ->check(CLI::Range(uint64_t{1}, limit.ceiling).description(""))
        ->type_name("N")
        ->group("Limits");
  }
}

int Main(int argc, char** argv) {
  rpc::ServerOptions options;
  bool verbose = false;
  CLI::App app("Holds 3D scenes in memory, and renders them for clients over gRPC.",
               "scenecast-server");
  app.option_defaults()->always_capture_default();
  app.get_formatter()->column_width(42);
  app.set_version_flag("--version", SCENECAST_VERSION);
  app.add_option("--listen", options.listen, "Where to listen; port 0 picks one")
      ->type_name("HOST:PORT");
  app.add_flag("--insecure", options.insecure, "Allow an address beyond loopback, open to anyone");
  app.add_option("--device", options.device,
                 "What renders: auto, gpu, software or an EGL device's number")
      ->check((CLI::IsMember({"auto", "gpu", "software"}) | CLI::Range(0, 63)).description(""));
  app.add_option("--encoder", options.encoder, "What encodes H.264: auto, nvenc, vaapi or x264")
      ->check(CLI::IsMember({"auto", "nvenc", "vaapi", "x264"}).description(""));
  app.add_flag("-v,--verbose", verbose, "Log each failed call");
  AddLimitFlags(app, options.limits);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  spdlog::set_default_logger(spdlog::stderr_logger_mt("server"));
  spdlog::set_pattern("%Y-%m-%d %T.%e %l: %v");
  spdlog::set_level(verbose ? spdlog::level::debug : spdlog::level::info);
  std::FILE* out = render::TakeStdout();
  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  const auto server = rpc::Server::Start(options);
  if (!server.ok()) {
    spdlog::error("{}", std::string(server.status().message()));
    return 1;
  }
  fmt::print(out, "listening on {}\n", (*server)->address());
  std::fflush(out);
  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping");
  return 0;
}

}  // namespace
}  // namespace scenecast

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) { return scenecast::Main(argc, argv); }
