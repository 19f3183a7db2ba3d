#include "tests/bench/studio_orbit.h"

#include "tests/bench/figures.h"
#include "tests/bench/orbiter.h"
#include "tests/support/heavy_models.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

absl::StatusOr<View> OpenOrbit(const Client& client, const std::string& name, const Scene& look) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene(name));
  ASSIGN_OR_RETURN(const Asset model, scene.Upload(test::BumpySphereGlb(15'000)));
  RETURN_IF_ERROR(
      scene
          .Commit(Edit()
                      .SetScene(look)
                      .SetMaterial("paint", {.base_color = Rgb(0xc04030), .roughness = 0.4})
                      .SetNode("model", {.model = Model{.asset = model, .material = "paint"}}))
          .status());
  return scene.OpenView(
      {.shot = {.width = kFrameSize.width, .height = kFrameSize.height, .controller = Controller{}},
       .stream = {.max_fps = 1000, .sharpen = false}});
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureStudioOrbit(const Client& client, int frames) {
  constexpr int kTurns = 3;
  constexpr int kUntimed = 5;
  ASSIGN_OR_RETURN(const Scene studio, Look("studio"));
  // The same camera, so that the model covers as many pixels.
  Scene plain{.nodes = studio.nodes};
  plain.nodes["camera"].camera->post.reset();
  ASSIGN_OR_RETURN(View with, OpenOrbit(client, "studio", studio));
  ASSIGN_OR_RETURN(View without, OpenOrbit(client, "no_look", plain));
  std::map<View*, std::vector<double>> times;
  for (int turn = 0; turn < kTurns; ++turn) {
    for (View* view : {&with, &without}) {
      for (int frame = -kUntimed; frame * kTurns < frames; ++frame) {
        const Instant start = SteadyNow();
        ASSIGN_OR_RETURN(const uint64_t input,
                         view->Update({.input = CameraInput{.turn = {0.011, 0}}}));
        ASSIGN_OR_RETURN(Packet packet, view->Next());
        while (packet.input_sequence < input) {
          ASSIGN_OR_RETURN(packet, view->Next());
        }
        if (frame >= 0) times[view].push_back(MillisecondsSince(start));
      }
      // Its exact frame must not slow the other's turn.
      while (view->Next(std::chrono::seconds(2)).ok()) continue;
    }
  }
  return nlohmann::ordered_json{
      {"studio_ms", Rounded(Median(times[&with]))},
      {"plain_ms", Rounded(Median(times[&without]))},
      {"studio_over_plain", Rounded(Median(times[&with]) / Median(times[&without]))}};
}

}  // namespace scenecast::bench
