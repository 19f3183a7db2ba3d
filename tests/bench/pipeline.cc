#include "tests/bench/pipeline.h"

#include <deque>
#include <future>

#include "server/model/values.h"
#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/bench/orbiter.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFramesBeforeTiming = 5;
constexpr double kFramesASecond = 60;

absl::StatusOr<View> OpenExact(const RemoteScene& scene, const Shot& shot) {
  return scene.OpenView(
      {.shot = shot, .stream = {.max_fps = 1000, .sharpen = false, .exact = true}});
}

// Of one view whose camera moves.
absl::StatusOr<Json> MeasureStages(const Client& client, const RemoteScene& scene, int frames) {
  ASSIGN_OR_RETURN(View view, OpenExact(scene, kRoundBoxes.ShotAt(0)));
  for (int step = 1; step <= kFramesBeforeTiming; ++step)
    RETURN_IF_ERROR(MoveCamera(view, kRoundBoxes.ShotAt(-step)).status());
  ASSIGN_OR_RETURN(const auto before, client.Stats());
  for (int step = 0; step < frames; ++step)
    RETURN_IF_ERROR(MoveCamera(view, kRoundBoxes.ShotAt(step)).status());
  ASSIGN_OR_RETURN(const auto after, client.Stats());
  Json figures;
  for (const std::string stage : {"queue", "planning_cpu", "driver_cpu", "readback_wait",
                                  "readback_cpu", "render", "encode"}) {
    const std::string name = stage + "_microseconds";
    figures[stage + "_ms"] =
        Rounded(static_cast<double>(after.at(name) - before.at(name)) / 1000 / frames);
  }
  // What is left of the render: the driver's thread waiting for the device, or for a rasteriser.
  double waited = figures["render_ms"];
  for (const char* stage :
       {"planning_cpu_ms", "driver_cpu_ms", "readback_wait_ms", "readback_cpu_ms"})
    waited -= figures[stage].get<double>();
  figures["driver_wait_ms"] = Rounded(std::max(waited, 0.0));
  // Each of these has one thread for all views. Each view has its own for encoding.
  const double slowest = std::max<double>(
      {figures["planning_cpu_ms"], figures["driver_cpu_ms"], figures["readback_cpu_ms"]});
  figures["estimate_of_views_at_60_fps"] = Rounded(1000 / kFramesASecond / slowest);
  return figures;
}

absl::StatusOr<Json> MeasureFullHd(const RemoteScene& scene, int frames) {
  ASSIGN_OR_RETURN(View view, OpenExact(scene, {1920, 1080}));
  Decoder decoder;
  std::vector<double> whole;
  std::vector<double> unencoded;
  for (int step = -kFramesBeforeTiming; step < frames; ++step) {
    if (step == 0) whole = unencoded = {};
    const Instant start = SteadyNow();
    ASSIGN_OR_RETURN(const CommitResponse moved, scene.Commit(MoveOf(step)));
    double arrived = 0;
    RETURN_IF_ERROR(view.WaitFor(moved.position, [&](Packet packet) {
      arrived = MillisecondsSince(start) - Seconds(packet.encode_time).count() * 1000;
      return decoder.Decode(std::move(packet)).status();
    }));
    whole.push_back(MillisecondsSince(start));
    unencoded.push_back(arrived);
  }
  return Json{{"edit_to_pixel_ms", Rounded(Median(whole))},
              {"without_codec_ms", Rounded(Median(unencoded))}};
}

// Each has a camera of its own, which moves as soon as its last frame has come.
absl::StatusOr<double> ServedFrameRate(const RemoteScene& scene, const PipelineOptions& options) {
  std::vector<std::future<absl::StatusOr<int>>> counts;
  std::deque<View> views;
  for (int i = 0; i < options.views; ++i) {
    ASSIGN_OR_RETURN(View view, OpenExact(scene, Orbit{12, 5 + 0.1 * i}.ShotAt(0)));
    RETURN_IF_ERROR(views.emplace_back(std::move(view)).Next().status());
  }
  counts.reserve(options.views);
  const Instant start = SteadyNow();
  for (int i = 0; i < options.views; ++i) {
    counts.push_back(std::async(std::launch::async, [&, i]() -> absl::StatusOr<int> {
      int step = 0;
      while (step == 0 || SteadyNow() < After(start, options.seconds))
        RETURN_IF_ERROR(MoveCamera(views[i], Orbit{12, 5 + 0.1 * i}.ShotAt(++step)).status());
      return step;
    }));
  }
  double frames = 0;
  for (auto& count : counts) {
    ASSIGN_OR_RETURN(const int steps, count.get());
    frames += steps;
  }
  return frames / options.views / Seconds(SteadyNow() - start).count();
}

// The same in this process, up to NV12 in memory, with two frames under way as the server has.
absl::StatusOr<double> UnencodedFrameRate(const PipelineOptions& options) {
  LocalScene local;
  ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(kBoxesJson, "boxes.json"));
  RETURN_IF_ERROR(local.Commit(local.Stamp(Edit().SetScene(file.scene()))));
  ASSIGN_OR_RETURN(
      const auto renderer,
      render::Renderer::Create({options.device, render::FramePath::kGpu, render::Redraw::kFull}));
  RETURN_IF_ERROR(renderer->Render(local.feed(), local.shot()).status());
  std::vector<std::shared_ptr<const int>> views(options.views);
  for (auto& view : views) view = std::make_shared<int>();
  render::PendingRef previous;
  const Instant start = SteadyNow();
  int frames = 0;
  for (; frames == 0 || SteadyNow() < After(start, options.seconds); ++frames) {
    v1::Shot moved = local.shot()->authored;
    scene::Write(kRoundBoxes.PositionAt(frames), *moved.mutable_free_camera()->mutable_position());
    scene::Write(glm::dvec3(0), *moved.mutable_free_camera()->mutable_look_at());
    ASSIGN_OR_RETURN(const auto shot,
                     scene::CompileShot(moved, &Limits::max_video_side, local.scene()->services()));
    ASSIGN_OR_RETURN(const render::PendingRef next,
                     renderer->Submit(local.feed(), shot,
                                      {.view = views[frames % views.size()], .video = true}));
    if (previous != nullptr) RETURN_IF_ERROR(previous->Finish());
    previous = next;
  }
  RETURN_IF_ERROR(previous->Finish());
  return frames / Seconds(SteadyNow() - start).count() / options.views;
}

}  // namespace

absl::StatusOr<Json> MeasurePipeline(const PipelineOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server,
                   test::StartProcess({"--device", options.device, "--frame-path", "gpu"}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  ASSIGN_OR_RETURN(const RemoteScene scene, CreateBoxes(client));
  const ServerInfo& info = client.info();
  if (info.h264_encoders.empty()) return absl::UnavailableError("the server cannot encode H.264");
  Json figures = {{"device", info.device}, {"encoder", info.h264_encoders.front()}};
  ASSIGN_OR_RETURN(figures["each_frame"], MeasureStages(client, scene, options.frames));
  ASSIGN_OR_RETURN(figures["full_hd"], MeasureFullHd(scene, options.frames));
  ASSIGN_OR_RETURN(const double served, ServedFrameRate(scene, options));
  ASSIGN_OR_RETURN(const double unencoded, UnencodedFrameRate(options));
  figures["many_views"] = {{"views", options.views},
                           {"fps_each", Rounded(served)},
                           {"fps_each_without_codec", Rounded(unencoded)}};
  if (info.gpu) {
    const bool encodes = info.h264_encoders.front() != "libx264";
    figures["gpu"] = {
        {"edit_to_pixel_ms", figures["full_hd"][encodes ? "edit_to_pixel_ms" : "without_codec_ms"]},
        {"fps_each", Rounded(encodes ? served : unencoded)}};
  }
  return figures;
}

}  // namespace scenecast::bench
