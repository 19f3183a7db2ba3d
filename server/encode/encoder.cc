#include "server/encode/encoder.h"

#include "image/jpeg.h"
#include "image/png.h"
#include "wire/status/errors.h"

namespace scenecast::encode {
namespace {

class PictureEncoder final : public Encoder {
 public:
  explicit PictureEncoder(v1::Codec codec) : codec_(codec) {}

  std::string name() const override {
    if (codec_ == v1::CODEC_JPEG) return "libjpeg-turbo";
    return codec_ == v1::CODEC_PNG ? "libspng" : "raw";
  }

  absl::StatusOr<Packet> Encode(const Pixels& pixels, const FrameOptions& options) override {
    const image::Bitmap& bitmap = pixels.color;
    if (codec_ == v1::CODEC_RAW)
      return Packet{{reinterpret_cast<const char*>(bitmap.rgba.data()), bitmap.rgba.size()}};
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

std::unique_ptr<Encoder> OpenPictureEncoder(v1::Codec codec) {
  return std::make_unique<PictureEncoder>(codec);
}

}  // namespace scenecast::encode
