#include "tests/bench/viewers.h"

#include <ctime>

#include <scenecast/scenecast.h>

#include "tests/bench/figures.h"
#include "tests/bench/latency.h"
#include "tests/support/programs.h"
#include "tests/support/proxy.h"
#include "tests/support/samples.h"
#include "wire/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

double CpuMilliseconds(const test::TestServer& process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process.pid(), &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

// Each viewer is a client with a connection of its own. They take packets and do not decode them.
class Audience {
 public:
  Audience(const test::TestServer& server, const Client& client, const RemoteScene& scene)
      : server_(server), client_(client), scene_(scene) {}

  absl::Status Add(const std::string& address, const Shot& shot) {
    ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = address}));
    ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(scene_.name()));
    ASSIGN_OR_RETURN(View view, scene.OpenView({.shot = shot, .stream = {.sharpen = false}}));
    return views_.emplace_back(std::move(view)).Next().status();
  }

  size_t size() const { return views_.size(); }

  // Returns the milliseconds until they all have it.
  absl::StatusOr<double> Show(const std::string& node) {
    const Instant start = SteadyNow();
    ASSIGN_OR_RETURN(
        const CommitResponse moved,
        scene_.Commit(Edit().UpdateNode(node, {.position = {0, ++edits_ % 2 * 0.5, 0}})));
    for (View& view : views_)
      RETURN_IF_ERROR(view.WaitFor(moved.position, [](const Packet&) { return absl::OkStatus(); }));
    return MillisecondsSince(start);
  }

  absl::StatusOr<Json> Measure(const std::string& node, int edits) {
    ASSIGN_OR_RETURN(const auto before, client_.Stats());
    const double cpu = CpuMilliseconds(server_);
    std::vector<double> times(edits);
    for (double& time : times) {
      ASSIGN_OR_RETURN(time, Show(node));
    }
    ASSIGN_OR_RETURN(const auto after, client_.Stats());
    return Json{{"edit_to_last_viewer_ms", Rounded(Median(times))},
                {"renders_per_edit", Rounded(static_cast<double>(after.at("frames_rendered") -
                                                                 before.at("frames_rendered")) /
                                             edits)},
                {"server_cpu_ms_per_edit", Rounded((CpuMilliseconds(server_) - cpu) / edits)}};
  }

 private:
  const test::TestServer& server_;
  const Client& client_;
  const RemoteScene& scene_;
  std::vector<View> views_;
  int edits_ = 0;
};

absl::Status MeasureOneCamera(const test::TestServer& server, const Client& client, int edits,
                              Json& figures) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene("boxes"));
  ASSIGN_OR_RETURN(const SceneFile boxes, SceneFile::Parse(kBoxesJson, "boxes.json"));
  RETURN_IF_ERROR(scene.Apply(boxes).status());
  RETURN_IF_ERROR(scene.Commit(Edit().SetNode("mover", {.mesh = Mesh{Box{}}})).status());
  Audience audience(server, client, scene);
  for (const size_t count : {1, 8, 32}) {
    while (audience.size() < count) RETURN_IF_ERROR(audience.Add(server.address(), {1280, 720}));
    ASSIGN_OR_RETURN(figures["one_camera_" + std::to_string(count)],
                     audience.Measure("mover", edits));
  }
  return absl::OkStatus();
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
  ASSIGN_OR_RETURN(figures, audience.Measure("model", edits));
  std::vector<double> times((edits + 9) / 10);
  for (double& time : times) {
    network.Cut();
    ASSIGN_OR_RETURN(time, audience.Show("model"));
  }
  figures["all_reconnected_ms"] = Rounded(Median(times));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> MeasureViewers(const ViewerOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  Json figures;
  RETURN_IF_ERROR(MeasureOneCamera(server, client, options.edits, figures));
  RETURN_IF_ERROR(MeasureOwnColors(server, client, options.edits, figures["own_colors_30"]));
  return figures;
}

}  // namespace scenecast::bench
