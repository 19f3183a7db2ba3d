#include "tests/bench/latency.h"

#include <nlohmann/json.hpp>

#include "server/encode/encoder_list.h"
#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kWarmUpFrames = 10;

// Of one server.
struct Timings {
  absl::Status Add(ServedBoxes& boxes, const Edit& edit) {
    ASSIGN_OR_RETURN(const ServedBoxes::Shown shown, boxes.Show(edit));
    const Packet& packet = shown.frame.packet();
    total.push_back(shown.total_ms);
    render.push_back(Seconds(packet.render_time).count() * 1000);
    encode.push_back(Seconds(packet.encode_time).count() * 1000);
    rest.push_back(total.back() - render.back() - encode.back());
    bytes.push_back(static_cast<double>(packet.data.size()));
    last = shown.frame;
    return absl::OkStatus();
  }

  Json Figures(double bare, double codec) const {
    const double median = Median(total);
    return {{"edit_to_pixel_ms_p50", Rounded(median)},
            {"edit_to_pixel_ms_p99", Rounded(Percentile(total, 0.99))},
            {"render_ms", Rounded(Median(render))},
            {"encode_ms", Rounded(Median(encode))},
            {"commit_transport_decode_ms", Rounded(Median(rest))},
            {"over_bare_render", Rounded(median / bare)},
            {"over_allowance", Rounded(median / std::max(1.15 * bare, bare + codec + 2))},
            {"p99_over_p50", Rounded(Percentile(total, 0.99) / median)},
            {"psnr_db", Rounded(Decibels(squared_errors))},
            {"bytes_per_frame", std::llround(Mean(bytes))}};
  }

  std::vector<double> total, render, encode, rest, bytes, squared_errors;
  std::optional<Frame> last;
};

// The same encoder and decoder in this process, with nothing between them.
absl::Status EncodeAndDecode(const image::Bitmap& bitmap, encode::Encoder& encoder,
                             Decoder& decoder) {
  ASSIGN_OR_RETURN(encode::Packet packet, encoder.Encode({bitmap}, {}));
  return decoder
      .Decode(
          {.info = {.width = kFrameSize.width, .height = kFrameSize.height, .codec = Codec::kH264},
           .data = std::move(packet.data)})
      .status();
}

// All are timed in turn for each frame, so a noisy machine slows them alike.
absl::StatusOr<Json> MeasureMoves(int frames, ServedBoxes& usual, ServedBoxes& full,
                                  BareBoxes& bare) {
  ASSIGN_OR_RETURN(const auto encoder,
                   encode::EncoderList::Probe("auto", {}).Open({.size = kFrameSize}));
  Decoder decoder;
  std::array<Timings, 2> served;
  std::vector<double> renders;
  std::vector<double> codecs;
  for (int i = -kWarmUpFrames; i < frames; ++i) {
    if (i == 0) {
      served = {};
      renders = codecs = {};
    }
    const Edit move = MoveOf(i);
    RETURN_IF_ERROR(served[0].Add(usual, move));
    RETURN_IF_ERROR(served[1].Add(full, move));
    RETURN_IF_ERROR(bare.Commit(move));
    Instant start = SteadyNow();
    ASSIGN_OR_RETURN(const image::Bitmap picture, bare.Render());
    renders.push_back(MillisecondsSince(start));
    start = SteadyNow();
    RETURN_IF_ERROR(EncodeAndDecode(picture, *encoder, decoder));
    codecs.push_back(MillisecondsSince(start));
    for (Timings& timings : served)
      timings.squared_errors.push_back(
          MeanSquaredError(timings.last->ToImage().rgba, picture.rgba));
  }
  const double render = Median(renders);
  const double codec = Median(codecs);
  return Json{{"bare_render_ms_p50", Rounded(render)},
              {"bare_render_p99_over_p50", Rounded(Percentile(renders, 0.99) / render)},
              {"codec_ms_p50", Rounded(codec)},
              {"changes_only", served[0].Figures(render, codec)},
              {"full_redraw", served[1].Figures(render, codec)}};
}

}  // namespace

absl::StatusOr<Json> MeasureLatency(const LatencyOptions& options) {
  ASSIGN_OR_RETURN(ServedBoxes usual, ServedBoxes::Start(options.device, /*full_redraw=*/false));
  ASSIGN_OR_RETURN(ServedBoxes full, ServedBoxes::Start(options.device, /*full_redraw=*/true));
  BareBoxes bare;
  RETURN_IF_ERROR(bare.Start(options.device));
  Json figures{{"device", usual.client.info().device},
               {"encoder", usual.player.view().encoder()},
               {"frames", options.frames}};
  ASSIGN_OR_RETURN(figures["plain"], MeasureMoves(options.frames, usual, full, bare));

  const Edit shadows = Edit().UpdateNode("sun", {.light = Light{.cast_shadows = true}});
  RETURN_IF_ERROR(usual.Show(shadows).status());
  RETURN_IF_ERROR(full.Show(shadows).status());
  RETURN_IF_ERROR(bare.Commit(shadows));
  ASSIGN_OR_RETURN(figures["shadows"], MeasureMoves(options.frames, usual, full, bare));
  return figures;
}

}  // namespace scenecast::bench
