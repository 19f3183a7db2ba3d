#include "server/encode/encoder_kind.h"

#include <array>

#include <fmt/core.h>

namespace scenecast::encode {
namespace {

using Options = std::vector<std::pair<const char*, std::string>>;

Options SoftwareOptions(const EncoderKind& kind, bool cabac) {
  if (kind.codec == v1::CODEC_AV1)
    return {{"usage", "realtime"}, {"cpu-used", "8"}, {"lag-in-frames", "0"}, {"row-mt", "1"}};
  Options options = {{"preset", "ultrafast"}, {"tune", "zerolatency"}, {"forced-idr", "1"}};
  if (kind.codec == v1::CODEC_HEVC) {
    options.emplace_back("x265-params", "log-level=none:info=0:pools=2");
    return options;
  }
  // With qcomp=1 the rate factor is the quantiser, and unlike a fixed one it can change. Finer
  // chroma keeps flat colours true. CABAC, where it is allowed, saves bytes for little time.
  // A region of interest, which sharpens a frame under rate control, needs adaptive quantisation.
  const char* rate = kind.rate == RateMode::kQuantizer ? "qcomp=1:ipratio=1" : "aq-mode=1";
  options.emplace_back("x264-params",
                       fmt::format("{}:chroma-qp-offset=-4:cabac={:d}", rate, cabac));
  return options;
}

}  // namespace

std::span<const EncoderKind> AllEncoderKinds() {
  using enum EncoderApi;
  using enum RateMode;
  static constexpr auto kKinds = std::to_array<EncoderKind>({
      {"h264_nvenc", v1::CODEC_H264, kNvenc, kBitrate},
      {"h264_vaapi", v1::CODEC_H264, kVaapi, kFixedBitrate},
      {"libx264", v1::CODEC_H264, kSoftware, kQuantizer},
      {"hevc_nvenc", v1::CODEC_HEVC, kNvenc, kBitrate},
      {"hevc_vaapi", v1::CODEC_HEVC, kVaapi, kFixedBitrate},
      {"libx265", v1::CODEC_HEVC, kSoftware, kFixedBitrate},
      {"av1_nvenc", v1::CODEC_AV1, kNvenc, kBitrate},
      {"av1_vaapi", v1::CODEC_AV1, kVaapi, kFixedBitrate},
      {"libaom-av1", v1::CODEC_AV1, kSoftware, kFixedBitrate},
  });
  return kKinds;
}

Options OptionsOf(const EncoderKind& kind, v1::H264Profile profile) {
  const bool baseline = profile == v1::H264_PROFILE_BASELINE;
  Options options = {{"async_depth", "1"}};
  if (kind.api == EncoderApi::kSoftware) options = SoftwareOptions(kind, !baseline);
  if (kind.api == EncoderApi::kNvenc) {
    options = {{"preset", "p2"}, {"tune", "ull"},     {"zerolatency", "1"},
               {"delay", "0"},   {"forced-idr", "1"}, {"rc", "vbr"}};
  }
  if (kind.codec != v1::CODEC_H264) return options;
  const char* name = profile == v1::H264_PROFILE_MAIN ? "main" : "high";
  if (baseline) name = kind.api == EncoderApi::kVaapi ? "constrained_baseline" : "baseline";
  options.emplace_back("profile", name);
  return options;
}

}  // namespace scenecast::encode
