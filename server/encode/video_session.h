// One open libavcodec encoder, set up to return each frame as soon as it gets it.
#pragma once

#include "server/encode/libav.h"
#include "server/encode/yuv.h"

namespace scenecast::encode {

class VideoSession {
 public:
  static absl::StatusOr<std::unique_ptr<VideoSession>> Open(const EncoderKind& kind,
                                                            const EncoderDevice& device,
                                                            const EncoderSettings& settings);
  explicit VideoSession(const EncoderKind& kind) : kind_(kind) {}

  // Each holds from the next frame, and is for its own RateMode.
  void SetQuantizer(int quantizer);
  void SetBitrate(uint64_t bitrate);

  // `finer` asks an encoder that follows a bitrate for more quality in this one frame.
  absl::StatusOr<Packet> Encode(const Pixels& pixels, bool keyframe, bool finer);

 private:
  absl::Status Configure(const EncoderDevice& device, const EncoderSettings& settings);
  absl::Status AttachDevice(const EncoderDevice& device);
  absl::StatusOr<LibavPtr<AVFrame>> NewFrame(AVPixelFormat format) const;
  absl::Status Fill(const Pixels& pixels);
  // The frame as the encoder takes it.
  absl::StatusOr<LibavPtr<AVFrame>> Upload() const;

  const EncoderKind kind_;
  LibavPtr<AVCodecContext> context_;
  // I420 for a software encoder, and NV12 for hardware.
  LibavPtr<AVFrame> frame_;
  // For RGB on its way to NV12.
  LibavPtr<AVFrame> planar_;
  YuvConverter converter_;
  int64_t frames_ = 0;
};

}  // namespace scenecast::encode
