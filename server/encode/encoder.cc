#include "server/encode/encoder.h"

#include "image/jpeg.h"
#include "image/png.h"
#include "server/encode/h264_encoder.h"
#include "wire/errors.h"

namespace scenecast::encode {
namespace {

// JPEG, PNG and raw, whose frames each stand alone.
class PictureEncoder final : public Encoder {
 public:
  explicit PictureEncoder(v1::Codec codec) : codec_(codec) {}

  std::string name() const override {
    if (codec_ == v1::CODEC_JPEG) return "libjpeg-turbo";
    return codec_ == v1::CODEC_PNG ? "libspng" : "raw";
  }

  bool Serves(const EncoderSettings& settings) const override { return settings.codec == codec_; }

  absl::StatusOr<Packet> Encode(const image::Bitmap& bitmap, const FrameOptions& options) override {
    if (codec_ == v1::CODEC_RAW) return Packet{{bitmap.rgba.begin(), bitmap.rgba.end()}};
    const int quality = (options.sharp ? 95 : 85) - options.coarsening * 80 / kMaxCoarsening;
    absl::StatusOr<std::string> file =
        codec_ == v1::CODEC_PNG ? image::EncodePng(bitmap) : image::EncodeJpeg(bitmap, quality);
    if (!file.ok())
      return wire::Error(v1::REASON_ENCODE_FAILED, std::string(file.status().message()));
    return Packet{*std::move(file)};
  }

 private:
  const v1::Codec codec_;
};

}  // namespace

std::vector<std::string> ProbeH264Encoders(const std::string& choice) {
  // A build of FFmpeg lists encoders that the machine lacks, and some GPUs have no video engine.
  const EncoderSettings settings{.size = {320, 240}};
  const image::Bitmap black{settings.size, std::vector<uint8_t>(settings.size.pixels() * 4)};
  std::vector<std::string> working;
  for (const std::string name : {kNvenc, kVaapi, kX264}) {
    if (choice != "auto" && !name.ends_with(choice) && name != kX264) continue;
    const auto encoder = OpenH264Encoder(name, settings);
    if (encoder.ok() && (*encoder)->Encode(black, {}).ok()) working.push_back(name);
  }
  return working;
}

absl::StatusOr<std::unique_ptr<Encoder>> OpenEncoder(
    const EncoderSettings& settings, const std::vector<std::string>& h264_encoders) {
  if (settings.codec != v1::CODEC_H264) return std::make_unique<PictureEncoder>(settings.codec);
  absl::StatusOr<std::unique_ptr<Encoder>> encoder =
      wire::Error(v1::REASON_ENCODE_FAILED, "the server has no H.264 encoder");
  for (const std::string& name : h264_encoders) {
    encoder = OpenH264Encoder(name, settings);
    if (encoder.ok()) break;
  }
  return encoder;
}

}  // namespace scenecast::encode
