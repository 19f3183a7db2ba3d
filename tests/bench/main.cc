// scenecast-bench: measures the server that lies beside it.

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/render/stdout_guard.h"
#include "tests/bench/latency.h"

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) {
  scenecast::bench::LatencyOptions options;
  std::string suite;
  bool json = false;
  CLI::App app("Starts a Scenecast server on loopback and measures it.", "scenecast-bench");
  app.add_option("SUITE", suite, "latency: from an edit to its decoded frame")
      ->required()
      ->check(CLI::IsMember({"latency"}));
  app.add_flag("--json", json, "Print JSON");
  app.add_option("--frames", options.frames, "How many edits to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--device", options.device, "As for scenecast-server")->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::FILE* out = scenecast::render::TakeStdout();
  const auto figures = scenecast::bench::MeasureLatency(options);
  if (!figures.ok()) {
    fmt::print(stderr, "scenecast-bench: {}\n", std::string(figures.status().message()));
    return 1;
  }
  if (json) {
    fmt::print(out, "{}\n", figures->dump(2));
    return 0;
  }
  for (const auto& item : figures->items()) {
    fmt::print(out, "{:<32}{}\n", item.key(),
               item.value().is_string() ? item.value().get<std::string>() : item.value().dump());
  }
  return 0;
}
