#include "tests/bench/viewers.h"

#include <thread>

#include <scenecast/scenecast.h>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/bench/orbiter.h"
#include "tests/bench/usage.h"
#include "tests/support/proxy.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

// Each viewer is a client with a connection of its own. They take packets and do not decode them.
class Audience {
 public:
  Audience(const test::TestServer& server, const Client& client, const RemoteScene& scene)
      : server_(server), client_(client), scene_(scene) {}

  absl::Status Add(const std::string& address, const Shot& shot) {
    ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = address}));
    ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(scene_.name()));
    ASSIGN_OR_RETURN(
        View view, scene.OpenView({.shot = shot,
                                   .stream = {.max_fps = 1000, .sharpen = false, .exact = true}}));
    return views_.emplace_back(std::move(view)).Next().status();
  }

  size_t size() const { return views_.size(); }

  // Returns the milliseconds until they all have it.
  absl::StatusOr<double> Show(const Edit& edit) {
    const Instant start = SteadyNow();
    ASSIGN_OR_RETURN(const CommitResponse moved, scene_.Commit(edit));
    for (View& view : views_)
      RETURN_IF_ERROR(view.WaitFor(moved.position, [](const Packet&) { return absl::OkStatus(); }));
    return MillisecondsSince(start);
  }

  absl::StatusOr<Json> Measure(Edit (*move)(int step), int edits) {
    ASSIGN_OR_RETURN(const auto before, client_.Stats());
    const double cpu = CpuMilliseconds(server_);
    std::vector<double> times(edits);
    for (double& time : times) {
      ASSIGN_OR_RETURN(time, Show(move(++edits_)));
    }
    ASSIGN_OR_RETURN(const auto after, client_.Stats());
    return Json{{"edit_to_last_viewer_ms", Rounded(Median(times))},
                {"renders_per_edit", Rounded(static_cast<double>(after.at("frames_rendered") -
                                                                 before.at("frames_rendered")) /
                                             edits)},
                {"server_cpu_ms_per_edit", Rounded((CpuMilliseconds(server_) - cpu) / edits)},
                {"server_mb", std::lround(ResidentMegabytes(server_))}};
  }

  absl::StatusOr<Json> MeasureRest(double seconds) {
    ASSIGN_OR_RETURN(const auto before, client_.Stats());
    const double cpu = CpuMilliseconds(server_);
    std::this_thread::sleep_for(Seconds(seconds));
    const double spent = CpuMilliseconds(server_) - cpu;
    ASSIGN_OR_RETURN(const auto after, client_.Stats());
    return Json{{"frames", after.at("frames_sent") - before.at("frames_sent")},
                {"percent_of_a_core", Rounded(spent / seconds / 10)}};
  }

 private:
  const test::TestServer& server_;
  const Client& client_;
  const RemoteScene& scene_;
  std::vector<View> views_;
  int edits_ = 0;
};

absl::StatusOr<Json> MeasureOneCamera(const ViewerOptions& options, bool full_redraw) {
  std::vector<std::string> flags = {"--device", options.device};
  if (full_redraw) flags.emplace_back("--full-redraw");
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess(flags));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  ASSIGN_OR_RETURN(const RemoteScene scene, CreateBoxes(client));
  Audience audience(server, client, scene);
  Json figures;
  for (const size_t count : {1, 8, 32}) {
    while (audience.size() < count) RETURN_IF_ERROR(audience.Add(server.address(), {1280, 720}));
    ASSIGN_OR_RETURN(figures["one_camera_" + std::to_string(count)],
                     audience.Measure(MoveOf, options.edits));
  }
  const auto cpu = [&](const char* audience_name) -> double {
    return figures[audience_name]["server_cpu_ms_per_edit"];
  };
  figures["cpu_of_8_over_1"] = Rounded(cpu("one_camera_8") / cpu("one_camera_1"));
  if (full_redraw) return figures;
  ASSIGN_OR_RETURN(figures["still_32"], audience.MeasureRest(options.still_seconds));
  return figures;
}

absl::Status MeasureOwnColors(const test::TestServer& server, const Client& client, int edits,
                              Json& figures) {
  constexpr int kViewers = 30;
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene("showroom"));
  ASSIGN_OR_RETURN(const Asset model, scene.Upload(test::SampleGltf().Glb()));
  RETURN_IF_ERROR(
      scene
          .Commit(
              Edit().SetMaterial("paint", {}).SetNode("model", {.model = Model{model, "paint"}}))
          .status());
  test::Proxy network(server.address());
  Audience audience(server, client, scene);
  for (int i = 0; i < kViewers; ++i) {
    const Material paint{.base_color = Rgb(0x0000ff + 0x080000 * i)};
    RETURN_IF_ERROR(audience.Add(network.address(),
                                 {.width = 1280, .height = 720, .materials = {{"paint", paint}}}));
  }
  const auto hop = [](int step) {
    return Edit().UpdateNode("model", {.position = {0, step % 2 * 0.5, 0}});
  };
  ASSIGN_OR_RETURN(figures, audience.Measure(hop, edits));
  std::vector<double> times((edits + 9) / 10);
  for (double& time : times) {
    network.Cut();
    ASSIGN_OR_RETURN(time, audience.Show(hop(++edits)));
  }
  figures["all_reconnected_ms"] = Rounded(Median(times));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> MeasureViewers(const ViewerOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  Json figures;
  ASSIGN_OR_RETURN(figures["changes_only"], MeasureOneCamera(options, /*full_redraw=*/false));
  ASSIGN_OR_RETURN(figures["full_redraw"], MeasureOneCamera(options, /*full_redraw=*/true));
  RETURN_IF_ERROR(MeasureOwnColors(server, client, options.edits, figures["own_colors_30"]));
  return figures;
}

}  // namespace scenecast::bench
