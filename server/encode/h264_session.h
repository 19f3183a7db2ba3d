// One open libavcodec H.264 encoder, set up to return each frame as soon as it gets it.
#pragma once

#include <optional>

#include "server/encode/encoder.h"
#include "server/encode/yuv.h"

struct AVCodecContext;
struct AVFrame;
struct AVPacket;

namespace scenecast::encode {

class H264Session {
 public:
  // With no `quantizer`, the encoder chooses its own to meet the bitrate. x264 needs one.
  static absl::StatusOr<std::unique_ptr<H264Session>> Open(const std::string& name,
                                                           const EncoderSettings& settings,
                                                           std::optional<int> quantizer);
  H264Session() = default;
  H264Session(const H264Session&) = delete;
  ~H264Session();

  // For x264 alone. It holds from the next frame.
  void SetQuantizer(int quantizer);

  absl::StatusOr<Packet> Encode(const image::Bitmap& bitmap, bool keyframe);

 private:
  absl::Status Configure(const std::string& name, const EncoderSettings& settings,
                         std::optional<int> quantizer);
  absl::Status AttachVaapiFrames();
  absl::Status Send(bool keyframe);

  AVCodecContext* context_ = nullptr;
  AVFrame* frame_ = nullptr;
  AVPacket* packet_ = nullptr;
  YuvConverter converter_;
  int64_t frames_ = 0;
};

}  // namespace scenecast::encode
