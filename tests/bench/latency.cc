#include "tests/bench/latency.h"

#include <numeric>

#include <nlohmann/json.hpp>
#include <scenecast/player.h>
#include <scenecast/scenecast.h>

#include "server/encode/encoder.h"
#include "server/render/renderer.h"
#include "tests/bench/figures.h"
#include "tests/bench/local_scene.h"
#include "tests/support/programs.h"
#include "wire/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr int kWarmUpFrames = 10;

struct Samples {
  std::vector<double> edit_to_pixel;
  std::vector<double> bare_render;
  std::vector<double> codec;
  std::vector<double> squared_error;
  std::vector<double> bytes;
};

double Mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// Over red, green and blue, so that the loss from subsampled colour counts.
double MeanSquaredError(const std::vector<uint8_t>& a, const std::vector<uint8_t>& b) {
  int64_t sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += i % 4 == 3 ? 0 : (a[i] - b[i]) * (a[i] - b[i]);
  return static_cast<double>(sum) / (static_cast<double>(a.size()) * 3 / 4);
}

// The same scene, renderer and codec in this process, with nothing between them.
class Local {
 public:
  absl::Status Start(const LatencyOptions& options, const Edit& content,
                     const std::string& encoder) {
    ASSIGN_OR_RETURN(renderer_, render::Renderer::Create(options.device));
    ASSIGN_OR_RETURN(encoder_, encode::OpenEncoder({.size = kFrameSize}, {encoder}));
    return Commit(content);
  }

  absl::Status Commit(const Edit& edit) { return scene_.Commit(scene_.Stamp(edit)); }

  render::Picture Render() { return renderer_->Render(scene_.scene(), scene_.shot()); }

  absl::Status EncodeAndDecode(const image::Bitmap& bitmap) {
    ASSIGN_OR_RETURN(encode::Packet packet, encoder_->Encode(bitmap, {}));
    return decoder_
        .Decode({.info = {.width = kFrameSize.width,
                          .height = kFrameSize.height,
                          .codec = Codec::kH264},
                 .data = std::move(packet.data)})
        .status();
  }

 private:
  LocalScene scene_;
  std::unique_ptr<render::Renderer> renderer_;
  std::unique_ptr<encode::Encoder> encoder_;
  Decoder decoder_;
};

// The three are timed in turn for each frame, so a noisy machine slows them alike.
absl::Status MeasureFrame(int index, const RemoteScene& remote, Player& player, Local& local,
                          Samples& samples) {
  Edit move;
  move.UpdateNode("box55",
                  {.position = {2 * std::sin(index * 0.2), 1.5, 2 * std::cos(index * 0.2)}});

  Instant start = SteadyNow();
  ASSIGN_OR_RETURN(const CommitResponse committed, remote.Commit(move));
  ASSIGN_OR_RETURN(const Frame frame, player.WaitFor(committed.position));
  samples.edit_to_pixel.push_back(MillisecondsSince(start));

  RETURN_IF_ERROR(local.Commit(move));
  start = SteadyNow();
  const render::Picture picture = local.Render();
  samples.bare_render.push_back(MillisecondsSince(start));

  start = SteadyNow();
  RETURN_IF_ERROR(local.EncodeAndDecode(picture.color));
  samples.codec.push_back(MillisecondsSince(start));

  samples.squared_error.push_back(MeanSquaredError(frame.ToImage().rgba, picture.color.rgba));
  samples.bytes.push_back(static_cast<double>(frame.packet().data.size()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureLatency(const LatencyOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  ASSIGN_OR_RETURN(const RemoteScene remote, client.OpenScene("boxes"));
  ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(kBoxesJson, "boxes.json"));
  RETURN_IF_ERROR(remote.Apply(file).status());
  // A sharpened frame could run during the baseline and slow it, and a frame rate could delay a
  // GPU.
  ASSIGN_OR_RETURN(View view, remote.OpenView({.shot = {kFrameSize.width, kFrameSize.height},
                                               .stream = {.max_fps = 1000, .sharpen = false}}));
  Player player(std::move(view));
  Local local;
  RETURN_IF_ERROR(local.Start(options, Edit().SetScene(file.scene()), player.view().encoder()));

  Samples samples;
  for (int i = -kWarmUpFrames; i < options.frames; ++i) {
    if (i == 0) samples = {};
    RETURN_IF_ERROR(MeasureFrame(i, remote, player, local, samples));
  }

  const double latency = Percentile(samples.edit_to_pixel, 0.5);
  const double bare = Percentile(samples.bare_render, 0.5);
  return nlohmann::ordered_json{
      {"device", client.info().device},
      {"encoder", player.view().encoder()},
      {"frames", options.frames},
      {"edit_to_pixel_ms_p50", Rounded(latency)},
      {"edit_to_pixel_ms_p99", Rounded(Percentile(samples.edit_to_pixel, 0.99))},
      {"bare_render_ms_p50", Rounded(bare)},
      {"codec_ms_p50", Rounded(Percentile(samples.codec, 0.5))},
      {"edit_to_pixel_over_bare_render", Rounded(latency / bare)},
      {"psnr_db", Rounded(10 * std::log10(255 * 255 / Mean(samples.squared_error)))},
      {"bytes_per_frame", std::llround(Mean(samples.bytes))},
  };
}

}  // namespace scenecast::bench
