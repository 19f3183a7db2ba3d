// scenecast-bench: measures the server that lies beside it.

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "server/render/stdout_guard.h"
#include "tests/bench/assets.h"
#include "tests/bench/commits.h"
#include "tests/bench/effects.h"
#include "tests/bench/latency.h"
#include "tests/bench/particles.h"
#include "tests/bench/physics.h"
#include "tests/bench/scale.h"
#include "tests/bench/viewers.h"

namespace {

void Print(std::FILE* out, const nlohmann::ordered_json& figures, int indent) {
  for (const auto& item : figures.items()) {
    const auto& value = item.value();
    if (value.is_object()) {
      fmt::print(out, "{:{}}{}\n", "", indent, item.key());
      Print(out, value, indent + 2);
    } else {
      fmt::print(out, "{:{}}{:<{}}{}\n", "", indent, item.key(), 32 - indent,
                 value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) {
  namespace bench = scenecast::bench;
  bench::LatencyOptions latency;
  bench::ScaleOptions scale;
  bench::ParticleOptions particles;
  bench::CommitOptions commits;
  bench::ViewerOptions viewers;
  bench::AssetOptions assets;
  bench::EffectOptions effects;
  bench::PhysicsOptions physics;
  std::string device = "auto";
  bool json = false;
  CLI::App app("Measures Scenecast.", "scenecast-bench");
  app.require_subcommand(1)->fallthrough();
  app.add_flag("--json", json, "Print JSON");
  app.add_option("--device", device, "As for scenecast-server")->capture_default_str();
  app.add_subcommand("latency", "From an edit to its decoded frame, through a server on loopback")
      ->add_option("--frames", latency.frames, "How many edits to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000));
  app.add_subcommand("scale",
                     "Commit, synchronise and render time, and memory, by the size of a scene")
      ->add_option("--nodes", scale.nodes, "The nodes of the largest scene")
      ->capture_default_str()
      ->check(CLI::Range(100, 400'000));
  app.add_subcommand("particles", "A step of many particles, in vectors and plainly")
      ->add_option("--particles", particles.particles, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000'000));
  app.add_subcommand("commits", "Pipelined commits a second, beside an echo on the same channel")
      ->add_option("--commits", commits.commits, "How many in each round")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000'000));
  app.add_subcommand("viewers", "Many viewers of one scene, and all of them reconnecting")
      ->add_option("--edits", viewers.edits, "How many edits to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  CLI::App& importing =
      *app.add_subcommand("assets", "Importing a large model, while another scene is being viewed");
  importing.add_option("--triangles", assets.triangles, "Of the larger model")
      ->capture_default_str()
      ->check(CLI::Range(100, 20'000'000));
  importing.add_option("--rounds", assets.rounds, "How many times each is imported")
      ->capture_default_str()
      ->check(CLI::Range(1, 100));
  CLI::App& looks =
      *app.add_subcommand("effects", "What each light, sky and post effect adds to a frame");
  looks.add_option("--frames", effects.frames, "How many of each to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  looks.add_option("--only", effects.only, "Those whose name has this");
  CLI::App& falling = *app.add_subcommand("physics", "Steps of many bodies, beside Bullet alone");
  falling.add_option("--bodies", physics.bodies, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  falling.add_option("--ticks", physics.ticks, "How many to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::FILE* out = scenecast::render::TakeStdout();
  latency.device = scale.device = viewers.device = assets.device = effects.device = device;
  absl::StatusOr<nlohmann::ordered_json> figures;
  if (app.got_subcommand("latency")) figures = bench::MeasureLatency(latency);
  if (app.got_subcommand("scale")) figures = bench::MeasureScale(scale);
  if (app.got_subcommand("particles")) figures = bench::MeasureParticles(particles);
  if (app.got_subcommand("commits")) figures = bench::MeasureCommits(commits);
  if (app.got_subcommand("viewers")) figures = bench::MeasureViewers(viewers);
  if (app.got_subcommand("assets")) figures = bench::MeasureAssets(assets);
  if (app.got_subcommand("effects")) figures = bench::MeasureEffects(effects);
  if (app.got_subcommand("physics")) figures = bench::MeasurePhysics(physics);
  if (!figures.ok()) {
    fmt::print(stderr, "scenecast-bench: {}\n", std::string(figures.status().message()));
    return 1;
  }
  if (json) {
    fmt::print(out, "{}\n", figures->dump(2));
  } else {
    Print(out, *figures, 0);
  }
  return 0;
}
