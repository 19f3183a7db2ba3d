#include "server/encode/encoder_list.h"

#include "server/encode/libav.h"
#include "server/encode/video_encoder.h"
#include "wire/status/errors.h"

namespace scenecast::encode {
namespace {

bool IsChosen(const EncoderKind& kind, const std::string& choice) {
  if (kind.api == EncoderApi::kSoftware)
    return kind.codec == v1::CODEC_H264 || choice == "software";
  return choice == "auto" || choice == (kind.api == EncoderApi::kNvenc ? "nvenc" : "vaapi");
}

}  // namespace

EncoderList EncoderList::Probe(const std::string& choice, const EncoderDevice& device) {
  // A build of FFmpeg lists encoders that the machine lacks, and some GPUs have no video engine.
  constexpr image::Size kSize{320, 240};
  const image::Bitmap black{kSize, std::vector<uint8_t>(kSize.pixels() * 4)};
  ForwardLibavLog(/*probing=*/true);
  std::vector<EncoderKind> working;
  for (const EncoderKind& kind : AllEncoderKinds()) {
    if (!IsChosen(kind, choice)) continue;
    const auto encoder = OpenVideoEncoder(kind, device, {kind.codec, kSize});
    if (encoder.ok() && (*encoder)->Encode({black}, {}).ok()) working.push_back(kind);
  }
  return EncoderList(std::move(working), device);
}

EncoderList::EncoderList(std::vector<EncoderKind> kinds, EncoderDevice device)
    : kinds_(std::move(kinds)), device_(std::move(device)) {
  ForwardLibavLog(/*probing=*/false);
}

std::vector<v1::Codec> EncoderList::codecs() const {
  std::vector<v1::Codec> codecs;
  for (const EncoderKind& kind : kinds_) {
    if (std::ranges::count(codecs, kind.codec) == 0) codecs.push_back(kind.codec);
  }
  codecs.insert(codecs.end(), {v1::CODEC_JPEG, v1::CODEC_PNG, v1::CODEC_RAW});
  return codecs;
}

std::vector<std::string> EncoderList::NamesFor(v1::Codec codec) const {
  std::vector<std::string> names;
  for (const EncoderKind& kind : kinds_) {
    if (kind.codec == codec) names.emplace_back(kind.name);
  }
  return names;
}

absl::StatusOr<std::unique_ptr<Encoder>> EncoderList::Open(const EncoderSettings& settings) const {
  if (!IsVideo(settings.codec)) return OpenPictureEncoder(settings.codec);
  absl::StatusOr<std::unique_ptr<Encoder>> encoder =
      wire::Error(v1::REASON_ENCODE_FAILED,
                  fmt::format("the server has no {} encoder", NameOf(settings.codec)));
  for (const EncoderKind& kind : kinds_) {
    if (kind.codec == settings.codec) encoder = OpenVideoEncoder(kind, device_, settings);
    if (encoder.ok()) break;
  }
  return encoder;
}

const char* NameOf(v1::Codec codec) {
  switch (codec) {
    case v1::CODEC_H264:
      return "H.264";
    case v1::CODEC_HEVC:
      return "HEVC";
    case v1::CODEC_AV1:
      return "AV1";
    case v1::CODEC_JPEG:
      return "JPEG";
    case v1::CODEC_PNG:
      return "PNG";
    default:
      return "raw";
  }
}

}  // namespace scenecast::encode
