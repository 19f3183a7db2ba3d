#include "server/encode/h264_encoder.h"

#include "server/encode/h264_session.h"
#include "wire/status_macros.h"

namespace scenecast::encode {
namespace {

constexpr int kMotionQuantizer = 20;
constexpr int kSharpQuantizer = 10;

class H264Encoder final : public Encoder {
 public:
  H264Encoder(std::string name, const EncoderSettings& settings)
      : name_(std::move(name)), settings_(settings) {}

  std::string name() const override { return name_; }

  bool Serves(const EncoderSettings& settings) const override {
    return settings.codec == v1::CODEC_H264 && settings.size == settings_.size &&
           settings.profile == settings_.profile && settings.fps == settings_.fps &&
           (name_ == kX264 || settings.bitrate == settings_.bitrate);
  }

  absl::StatusOr<Packet> Encode(const image::Bitmap& bitmap, const FrameOptions& options) override {
    const int quantizer = (options.sharp ? kSharpQuantizer : kMotionQuantizer) + options.coarsening;
    // libavcodec cannot change a hardware encoder's quality as it runs. It follows the bitrate by
    // itself, and a sharp frame gets a session of its own.
    if (name_ != kX264 && (options.sharp || sharp_session_ || session_ == nullptr) &&
        !Open(options.sharp ? std::optional(quantizer) : std::nullopt).ok()) {
      // Another view has taken the card's last session.
      name_ = kX264;
      RETURN_IF_ERROR(Open(quantizer));
    }
    if (name_ == kX264) session_->SetQuantizer(quantizer);
    return session_->Encode(bitmap, options.keyframe);
  }

  absl::Status Open(std::optional<int> quantizer) {
    session_ = nullptr;
    sharp_session_ = quantizer.has_value();
    ASSIGN_OR_RETURN(session_, H264Session::Open(name_, settings_, quantizer));
    return absl::OkStatus();
  }

 private:
  std::string name_;
  const EncoderSettings settings_;
  std::unique_ptr<H264Session> session_;
  bool sharp_session_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Encoder>> OpenH264Encoder(const std::string& name,
                                                         const EncoderSettings& settings) {
  auto encoder = std::make_unique<H264Encoder>(name, settings);
  RETURN_IF_ERROR(encoder->Open(name == kX264 ? std::optional(kMotionQuantizer) : std::nullopt));
  return encoder;
}

}  // namespace scenecast::encode
