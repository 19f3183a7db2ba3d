#include "tests/bench/sensors.h"

#include "tests/bench/figures.h"
#include "tests/bench/orbiter.h"
#include "tests/support/heavy_models.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

absl::StatusOr<double> TimeOrbitFrame(const RemoteScene& scene, int frames) {
  constexpr int kUntimed = 10;
  ASSIGN_OR_RETURN(View view, scene.OpenView({.shot = kRoundBuilding.ShotAt(0),
                                              .stream = {.max_fps = 1000, .sharpen = false}}));
  std::vector<double> times;
  for (int step = 1; step <= frames + kUntimed; ++step) {
    const Instant start = SteadyNow();
    RETURN_IF_ERROR(MoveCamera(view, kRoundBuilding.ShotAt(step)).status());
    if (step > kUntimed) times.push_back(MillisecondsSince(start));
  }
  return Median(times);
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureSensors(const SensorOptions& options) {
  using Json = nlohmann::ordered_json;
  const std::string script = test::SourcePath("tests/bench/sensors.py");
  if (!std::filesystem::exists(script))
    return Json{{"skipped", "its script is in the checkout, which is not here"}};
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address(),
                                                         .timeout = std::chrono::minutes(5)}));
  ASSIGN_OR_RETURN(const RemoteScene building,
                   CreateWithModel(client, "building", test::BuildingGlb(options.storeys)));
  ASSIGN_OR_RETURN(const double frame_ms, TimeOrbitFrame(building, 3 * options.rounds));

  const char* python = std::getenv("SCENECAST_MUJOCO_PYTHON");
  const test::Outcome outcome =
      test::Process({{python == nullptr ? "/usr/bin/python3" : python, "-B", script,
                      server.address(), std::to_string(options.rounds), options.panda},
                     {"PYTHONPATH=" + std::string(test::SourcePath("client-sdk/python/src"))}})
          .Wait(std::chrono::minutes(10));
  if (outcome.exit_code != 0) return absl::UnavailableError("sensors.py failed: " + outcome.err);
  Json figures = {{"device", client.info().device}};
  figures.update(Json::parse(outcome.out));
  figures["rays"]["orbit_frame_ms"] = Rounded(frame_ms);
  figures["rays"]["in_orbit_frames"] = Rounded(figures["rays"]["ms"].get<double>() / frame_ms);
  if (client.info().gpu)
    figures["many_cameras"]["gpu_pictures_a_second"] =
        figures["many_cameras"]["together_pictures_a_second"];
  return figures;
}

}  // namespace scenecast::bench
