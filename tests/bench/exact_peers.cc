#include "tests/bench/exact_peers.h"

#include <csignal>

#include <absl/strings/numbers.h>
#include <glm/gtc/matrix_transform.hpp>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/bench/gl_points.h"
#include "tests/bench/orbiter.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr int kUntimedFrames = 2;

// The share of the pixels that differ from the first, which is background.
double CoverageOf(std::string_view rgba) {
  size_t covered = 0;
  for (size_t at = 0; at < rgba.size(); at += 4)
    covered += rgba.substr(at, 3) == rgba.substr(0, 3) ? 0 : 1;
  return 4 * static_cast<double>(covered) / static_cast<double>(rgba.size());
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> CompareWithMujoco(const RemoteScene& boxes, int frames) {
  using Json = nlohmann::ordered_json;
  const std::string script = test::SourcePath("tests/bench/mujoco_peer.py");
  if (!std::filesystem::exists(script))
    return Json{{"skipped", "its script is in the checkout, which is not here"}};
  const char* python = std::getenv("SCENECAST_MUJOCO_PYTHON");
  test::Process mujoco({{"/usr/bin/env", python == nullptr ? "python3" : python, script,
                         test::SourcePath("client-sdk/examples/scenes/boxes.json")}});
  const std::string line = mujoco.ReadLine(std::chrono::minutes(2)).value_or("");
  if (!line.starts_with("ready "))
    return Json{{"skipped", "there is no MuJoCo; name its Python in SCENECAST_MUJOCO_PYTHON"}};

  std::vector<double> ours;
  std::vector<double> theirs;
  for (int step = -kUntimedFrames; step < frames; ++step) {
    if (step == 0) ours = theirs = {};
    const Instant start = SteadyNow();
    RETURN_IF_ERROR(boxes
                        .Render({.shot = {kFrameSize.width, kFrameSize.height},
                                 .codec = Codec::kRaw,
                                 .edit = MoveOf(step)})
                        .status());
    ours.push_back(MillisecondsSince(start));
    mujoco.Signal(SIGUSR1);
    if (!absl::SimpleAtod(mujoco.ReadLine().value_or(""), &theirs.emplace_back()))
      return absl::UnavailableError("MuJoCo stopped: " + mujoco.Log());
  }
  return Json{{"mujoco_version", line.substr(6)},
              {"ours_ms", Rounded(Median(ours))},
              {"mujoco_ms", Rounded(Median(theirs))},
              {"over_mujoco", Rounded(Median(ours) / Median(theirs))}};
}

absl::StatusOr<nlohmann::ordered_json> CompareWithGlPoints(const Client& client,
                                                           const std::string& device, size_t points,
                                                           int frames) {
  const test::PointCloud cloud = test::SampleBuilding(points);
  ASSIGN_OR_RETURN(const RemoteScene scene,
                   CreateWithModel(client, "exact_cloud", test::PointsGlb(cloud)));
  ASSIGN_OR_RETURN(const auto plain, GlPoints::Create(device, cloud, kFrameSize));
  const glm::dmat4 clip_from_camera =
      glm::perspective(glm::radians(kOrbitFovDegrees),
                       static_cast<double>(kFrameSize.width) / kFrameSize.height, 1.0, 500.0);
  std::vector<double> ours;
  std::vector<double> theirs;
  double coverage = 0;
  for (int step = -kUntimedFrames; step < frames; ++step) {
    if (step == 0) ours = theirs = {};
    Instant start = SteadyNow();
    ASSIGN_OR_RETURN(const Still still,
                     scene.Render({.shot = kRoundBuilding.ShotAt(step), .codec = Codec::kRaw}));
    ours.push_back(MillisecondsSince(start));
    start = SteadyNow();
    const std::string& pixels = plain->Draw(
        clip_from_camera * glm::lookAt(kRoundBuilding.PositionAt(step), {0, 0, 0}, {0, 1, 0}));
    theirs.push_back(MillisecondsSince(start));
    coverage = CoverageOf(still.data) / CoverageOf(pixels);
  }
  RETURN_IF_ERROR(client.DeleteScene(scene.name()));
  return nlohmann::ordered_json{{"ours_ms", Rounded(Median(ours))},
                                {"gl_points_ms", Rounded(Median(theirs))},
                                {"pixels_covered_over_theirs", Rounded(coverage)},
                                {"over_gl_points", Rounded(Median(ours) / Median(theirs))}};
}

}  // namespace scenecast::bench
