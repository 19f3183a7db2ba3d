// Pictures into the bytes of a codec.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "image/bitmap.h"
#include "scenecast/v1/view.pb.h"

namespace scenecast::encode {

struct EncoderSettings {
  v1::Codec codec = v1::CODEC_H264;
  image::Size size;
  v1::H264Profile profile = v1::H264_PROFILE_HIGH;
  // These two set H.264's level, and steer a hardware encoder's own rate control.
  double fps = 60;
  uint64_t bitrate = 20'000'000;
};

// The most that a frame can be coarsened. Six steps about halve its size.
inline constexpr int kMaxCoarsening = 31;

struct FrameOptions {
  bool keyframe = false;
  // High quality, for a picture that has come to rest.
  bool sharp = false;
  int coarsening = 0;
};

struct Packet {
  std::string data;
  bool keyframe = true;
};

// For one stream of one size, on one thread at a time. Each picture gives its packet at once.
class Encoder {
 public:
  virtual ~Encoder() = default;
  virtual std::string name() const = 0;
  // Whether it can go on under new settings, with no keyframe.
  virtual bool Serves(const EncoderSettings& settings) const = 0;
  virtual absl::StatusOr<Packet> Encode(const image::Bitmap& bitmap,
                                        const FrameOptions& options) = 0;
};

inline bool IsLossy(v1::Codec codec) { return codec == v1::CODEC_H264 || codec == v1::CODEC_JPEG; }

// The H.264 encoders that open on this machine and give a frame, best first. `choice` is "auto",
// "nvenc", "vaapi" or "x264". x264 ends the list in any case, if it is there.
std::vector<std::string> ProbeH264Encoders(const std::string& choice);

// For H.264 it takes the first of `h264_encoders` that opens for these settings.
absl::StatusOr<std::unique_ptr<Encoder>> OpenEncoder(const EncoderSettings& settings,
                                                     const std::vector<std::string>& h264_encoders);

}  // namespace scenecast::encode
