#include "server/encode/video_encoder.h"

#include "server/encode/video_session.h"
#include "wire/status/status_macros.h"

namespace scenecast::encode {
namespace {

constexpr int kMotionQuantizer = 20;
constexpr int kSharpQuantizer = 10;

// A new bitrate costs a keyframe on hardware. So it must differ by this much, and one that is
// higher also waits for some frames.
constexpr double kLowerBelow = 0.8;
constexpr double kRaiseAbove = 1.4;
constexpr int kFramesBeforeRaise = 30;

class VideoEncoder final : public Encoder {
 public:
  VideoEncoder(const EncoderKind& kind, EncoderDevice device, const EncoderSettings& settings,
               std::unique_ptr<VideoSession> session)
      : kind_(kind),
        device_(std::move(device)),
        settings_(settings),
        session_(std::move(session)) {}

  std::string name() const override { return kind_.name; }

  absl::StatusOr<Packet> Encode(const Pixels& pixels, const FrameOptions& options) override {
    if (kind_.rate == RateMode::kQuantizer) {
      session_->SetQuantizer((options.sharp ? kSharpQuantizer : kMotionQuantizer) +
                             options.coarsening);
      return session_->Encode(pixels, options.keyframe, /*finer=*/false);
    }
    if (options.bitrate != 0) Follow(options.bitrate, options.keyframe);
    ++frames_at_bitrate_;
    return session_->Encode(pixels, options.keyframe, options.sharp);
  }

 private:
  void Follow(uint64_t bitrate, bool keyframe) {
    const double ratio = static_cast<double>(bitrate) / static_cast<double>(settings_.bitrate);
    const bool may_raise = keyframe || frames_at_bitrate_ >= kFramesBeforeRaise;
    if (ratio > kLowerBelow && (ratio < kRaiseAbove || !may_raise)) return;
    EncoderSettings wanted = settings_;
    wanted.bitrate = bitrate;
    if (kind_.rate == RateMode::kBitrate) {
      session_->SetBitrate(bitrate);
    } else {
      auto next = VideoSession::Open(kind_, device_, wanted);
      // If the card has no session to spare, the old one goes on, and the frame rate gives way.
      if (!next.ok()) return;
      session_ = *std::move(next);
    }
    settings_ = wanted;
    frames_at_bitrate_ = 0;
  }

  const EncoderKind kind_;
  const EncoderDevice device_;
  // With the bitrate that it follows now.
  EncoderSettings settings_;
  std::unique_ptr<VideoSession> session_;
  int frames_at_bitrate_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Encoder>> OpenVideoEncoder(const EncoderKind& kind,
                                                          const EncoderDevice& device,
                                                          const EncoderSettings& settings) {
  ASSIGN_OR_RETURN(auto session, VideoSession::Open(kind, device, settings));
  return std::make_unique<VideoEncoder>(kind, device, settings, std::move(session));
}

}  // namespace scenecast::encode
