// scenecast-bench: measures the server that lies beside it.

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "server/render/filament/gl/stdout_guard.h"
#include "tests/bench/assets.h"
#include "tests/bench/commits.h"
#include "tests/bench/effects.h"
#include "tests/bench/failover.h"
#include "tests/bench/fidelity.h"
#include "tests/bench/formats.h"
#include "tests/bench/history.h"
#include "tests/bench/latency.h"
#include "tests/bench/neighbours.h"
#include "tests/bench/orbit.h"
#include "tests/bench/particles.h"
#include "tests/bench/peers.h"
#include "tests/bench/physics.h"
#include "tests/bench/pipeline.h"
#include "tests/bench/review.h"
#include "tests/bench/scale.h"
#include "tests/bench/sensors.h"
#include "tests/bench/soak.h"
#include "tests/bench/sound.h"
#include "tests/bench/stalls.h"
#include "tests/bench/table.h"
#include "tests/bench/viewers.h"
#include "tests/bench/web.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"

namespace {

using Json = nlohmann::ordered_json;

// Each has a process of its own, so that none finds the memory as another left it.
Json MeasureAll(CLI::App& app, const std::string& device) {
  namespace test = scenecast::test;
  Json suites;
  for (const CLI::App* suite : app.get_subcommands([](CLI::App*) { return true; })) {
    fmt::print(stderr, "{}: {}\n", suite->get_name(), suite->get_description());
    const test::Outcome outcome = test::Process({{test::Program("scenecast-bench"),
                                                  suite->get_name(), "--json", "--device", device}})
                                      .Wait(std::chrono::hours(1));
    suites[suite->get_name()] =
        outcome.exit_code == 0 ? Json::parse(outcome.out) : Json{{"failed", outcome.err}};
  }
  return suites;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) {
  namespace bench = scenecast::bench;
  bench::OrbitOptions orbit;
  bench::ReviewOptions review;
  bench::SensorOptions sensors{scenecast::test::SourcePath(
      "../shared/formats/robots/example-robot-data/robots/panda_description/urdf/panda.urdf")};
  bench::PipelineOptions pipeline;
  bench::NeighbourOptions neighbours;
  bench::LatencyOptions latency;
  bench::PeerOptions peers;
  bench::StallOptions stalls;
  bench::SoakOptions soak;
  bench::ScaleOptions scale;
  bench::ParticleOptions particles;
  bench::CommitOptions commits;
  bench::HistoryOptions history;
  bench::ViewerOptions viewers;
  bench::AssetOptions assets;
  bench::FormatOptions formats;
  bench::EffectOptions effects;
  bench::FidelityOptions fidelity{.corpus = scenecast::test::SourcePath("../shared/corpus")};
  bench::PhysicsOptions physics;
  bench::FailoverOptions failover;
  bench::WebOptions web;
  bench::SoundOptions sound;
  std::string device = "auto";
  bool json = false;
  CLI::App app("Measures Scenecast: one suite, or with none all of them.", "scenecast-bench");
  app.require_subcommand(0, 1)->fallthrough();
  app.add_flag("--json", json, "Print JSON");
  app.add_option("--device", device, "As for scenecast-server")->capture_default_str();
  CLI::App& reviewing =
      *app.add_subcommand("review", "Overrides of parts and sections, on a building");
  reviewing.add_option("--frames", review.frames, "How many changes to time in each turn")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  reviewing.add_option("--storeys", review.storeys, "Each has 501 parts")
      ->capture_default_str()
      ->check(CLI::Range(1, 10));
  CLI::App& sensing = *app.add_subcommand(
      "sensors", "Many small cameras, an arm and rays, from Python, beside MuJoCo");
  sensing.add_option("--rounds", sensors.rounds, "How many to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  sensing.add_option("--storeys", sensors.storeys, "Of the building")
      ->capture_default_str()
      ->check(CLI::Range(1, 10));
  sensing.add_option("--panda", sensors.panda, "The path of example-robot-data's panda.urdf");
  CLI::App& orbiting = *app.add_subcommand("orbit", "Heavy models under a moving camera");
  orbiting.add_option("--frames", orbit.frames, "How many moves to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  orbiting.add_option("--size", orbit.size, "Multiplies each model's triangles or points")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 2.0));
  orbiting.add_option("--only", orbit.only, "Those whose name has this");
  CLI::App& staging = *app.add_subcommand("pipeline", "Each stage of a frame, and many views");
  staging.add_option("--frames", pipeline.frames, "How many to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  staging.add_option("--views", pipeline.views, "How many run together")
      ->capture_default_str()
      ->check(CLI::Range(1, 64));
  staging.add_option("--seconds", pipeline.seconds, "For how long they do")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 1000.0));
  CLI::App& sharing = *app.add_subcommand(
      "neighbours", "A quiet view beside heavy work, and the loss of its worker");
  sharing.add_option("--size", neighbours.size, "Multiplies the work of each load")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 1.0));
  sharing.add_option("--seconds", neighbours.seconds, "After which a load is cancelled")
      ->capture_default_str()
      ->check(CLI::Range(0.5, 1000.0));
  sharing.add_option("--only", neighbours.only, "Those whose name has this");
  app.add_subcommand("latency", "From an edit to its decoded frame, through a server on loopback")
      ->add_option("--frames", latency.frames, "How many edits to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000));
  CLI::App& racing =
      *app.add_subcommand("peers", "The same, beside ParaView and a captured window");
  racing.add_option("--rounds", peers.rounds, "How many turns each has")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  racing.add_option("--edits", peers.edits_each, "How many in a turn")
      ->capture_default_str()
      ->check(CLI::Range(1, 200));
  CLI::App& stalling =
      *app.add_subcommand("stalls", "The same, after a pause and during an upload");
  stalling.add_option("--pauses", stalls.pauses, "How many, of 2 seconds each")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  stalling.add_option("--megabytes", stalls.megabytes, "Of the upload")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  CLI::App& soaking =
      *app.add_subcommand("soak", "Many nodes moving for a long time, with five viewers");
  soaking.add_option("--minutes", soak.minutes, "For how long")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 10'000.0));
  soaking.add_option("--nodes", soak.nodes, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  app.add_subcommand("scale",
                     "Commit, synchronise and render time, and memory, by the size of a scene")
      ->add_option("--nodes", scale.nodes, "The nodes of the largest scene")
      ->capture_default_str()
      ->check(CLI::Range(100, 400'000));
  CLI::App& stepping = *app.add_subcommand(
      "particles", "A step of many particles: in vectors and plainly, colliding, and stored");
  stepping.add_option("--particles", particles.particles, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000'000));
  stepping.add_option("--ticks", particles.ticks, "How many steps of each scene")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000));
  app.add_subcommand("commits", "Pipelined commits a second, beside an echo on the same channel")
      ->add_option("--commits", commits.commits, "How many in each round")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000'000));
  CLI::App& seeking = *app.add_subcommand(
      "history", "Commits with and without history, and seeking beside loading");
  seeking.add_option("--nodes", history.nodes, "How many the scene has")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000));
  seeking.add_option("--revisions", history.revisions, "How many are committed in pipelines")
      ->capture_default_str()
      ->check(CLI::Range(10, 10'000'000));
  CLI::App& watching =
      *app.add_subcommand("viewers", "Many viewers of one scene, and all of them reconnecting");
  watching
      .add_option("--still-seconds", viewers.still_seconds, "How long they watch a still scene")
      ->capture_default_str()
      ->check(CLI::Range(0.1, 1000.0));
  watching.add_option("--edits", viewers.edits, "How many edits to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  CLI::App& converting =
      *app.add_subcommand("formats", "Importing two sizes of a model in each foreign format");
  converting.add_option("--triangles", formats.triangles, "Of the larger model")
      ->check(CLI::Range(200, 20'000'000))
      ->capture_default_str();
  converting.add_option("--only", formats.formats, "These formats")
      ->check(CLI::IsMember(formats.formats));
  converting.add_option("--rounds", formats.rounds, "How many times each is imported")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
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
  CLI::App& judging = *app.add_subcommand(
      "fidelity", "The error against Blender's Cycles, beside that of three.js");
  judging.add_option("--corpus", fidelity.corpus,
                     "A folder with Khronos's samples in gltf/, and hdr/studio_small_03_1k.hdr");
  judging.add_option("--pictures", fidelity.pictures,
                     "Keep the pictures here, and reuse those of the peers");
  judging.add_option("--side", fidelity.side, "Of each picture, in pixels")
      ->capture_default_str()
      ->check(CLI::Range(16, 4096));
  judging.add_option("--samples", fidelity.samples, "Of Cycles, for each pixel")
      ->capture_default_str()
      ->check(CLI::Range(1, 65'536));
  judging.add_option("--only", fidelity.only, "Those whose name has this");
  CLI::App& falling = *app.add_subcommand("physics", "Steps of many bodies, beside Bullet alone");
  falling.add_option("--bodies", physics.bodies, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  falling.add_option("--ticks", physics.ticks, "How many to time")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  app.add_subcommand("failover", "From the loss of a fleet's server to the next frame")
      ->add_option("--rounds", failover.rounds, "How many of each kind of loss")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  CLI::App& browsing =
      *app.add_subcommand("web", "The web viewer in Chromium, beside the native viewer");
  browsing.add_option("--rounds", web.rounds, "How many turns each has")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  browsing.add_option("--inputs", web.inputs_each, "How many in a turn")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  browsing.add_option("--minutes", web.minutes, "For how long the page's memory is watched")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 10'000.0));
  app.add_subcommand("sound", "The cost of mixing, and each viewer's sound beside its picture")
      ->add_option("--seconds", sound.seconds, "For how long each case lasts")
      ->capture_default_str()
      ->check(CLI::Range(0.1, 1000.0));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::FILE* out = scenecast::render::TakeStdout();
  neighbours.device = latency.device = scale.device = viewers.device = assets.device =
      formats.device = effects.device = fidelity.device = review.device = sensors.device = device;
  orbit.device = pipeline.device = peers.device = stalls.device = soak.device = failover.device =
      web.device = sound.device = device;
  const bool all = app.get_subcommands().empty();
  absl::StatusOr<Json> figures;
  if (all) figures = MeasureAll(app, device);
  if (app.got_subcommand("orbit")) figures = bench::MeasureOrbit(orbit);
  if (app.got_subcommand("pipeline")) figures = bench::MeasurePipeline(pipeline);
  if (app.got_subcommand("neighbours")) figures = bench::MeasureNeighbours(neighbours);
  if (app.got_subcommand("latency")) figures = bench::MeasureLatency(latency);
  if (app.got_subcommand("peers")) figures = bench::MeasurePeers(peers);
  if (app.got_subcommand("stalls")) figures = bench::MeasureStalls(stalls);
  if (app.got_subcommand("soak")) figures = bench::MeasureSoak(soak);
  if (app.got_subcommand("scale")) figures = bench::MeasureScale(scale);
  if (app.got_subcommand("particles")) figures = bench::MeasureParticles(particles);
  if (app.got_subcommand("commits")) figures = bench::MeasureCommits(commits);
  if (app.got_subcommand("history")) figures = bench::MeasureHistory(history);
  if (app.got_subcommand("viewers")) figures = bench::MeasureViewers(viewers);
  if (app.got_subcommand("assets")) figures = bench::MeasureAssets(assets);
  if (app.got_subcommand("formats")) figures = bench::MeasureFormats(formats);
  if (app.got_subcommand("effects")) figures = bench::MeasureEffects(effects);
  if (app.got_subcommand("review")) figures = bench::MeasureReview(review);
  if (app.got_subcommand("sensors")) figures = bench::MeasureSensors(sensors);
  if (app.got_subcommand("fidelity")) figures = bench::MeasureFidelity(fidelity);
  if (app.got_subcommand("physics")) figures = bench::MeasurePhysics(physics);
  if (app.got_subcommand("failover")) figures = bench::MeasureFailover(failover);
  if (app.got_subcommand("web")) figures = bench::MeasureWeb(web);
  if (app.got_subcommand("sound")) figures = bench::MeasureSound(sound);
  if (!figures.ok()) {
    fmt::print(stderr, "scenecast-bench: {}\n", std::string(figures.status().message()));
    return 1;
  }
  if (json) {
    fmt::print(out, "{}\n", figures->dump(2));
  } else {
    fmt::print(
        out, "{}",
        bench::TableOf(all ? *figures : Json{{app.get_subcommands()[0]->get_name(), *figures}}));
  }
  return std::ranges::any_of(*figures, [](const Json& suite) { return suite.contains("failed"); })
             ? 1
             : 0;
}
