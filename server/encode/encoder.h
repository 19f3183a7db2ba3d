// Pictures into the bytes of a codec.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <absl/status/statusor.h>

#include "image/bitmap.h"
#include "scenecast/v1/view.pb.h"

namespace scenecast::encode {

struct EncoderSettings {
  v1::Codec codec = v1::CODEC_H264;
  image::Size size;
  v1::H264Profile profile = v1::H264_PROFILE_HIGH;
  double fps = 60;
  // The most that the view asks for.
  uint64_t bitrate = 20'000'000;

  bool operator==(const EncoderSettings&) const = default;
};

// The most that a frame can be coarsened. Six steps about halve its size.
inline constexpr int kMaxCoarsening = 31;

struct FrameOptions {
  bool keyframe = false;
  // High quality, for a picture that has come to rest.
  bool sharp = false;
  // An encoder follows one of these two. The second is what the link carries, or 0 for no change.
  int coarsening = 0;
  uint64_t bitrate = 0;
};

struct Pixels {
  const image::Bitmap& color;
  // For video, in place of the colour's bytes: the rows of Y and then those of interleaved U and V,
  // at the padded size and with one stride.
  std::span<const uint8_t> nv12 = {};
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
  virtual absl::StatusOr<Packet> Encode(const Pixels& pixels, const FrameOptions& options) = 0;
};

inline bool IsVideo(v1::Codec codec) {
  return codec == v1::CODEC_H264 || codec == v1::CODEC_HEVC || codec == v1::CODEC_AV1;
}
inline bool IsLossy(v1::Codec codec) { return IsVideo(codec) || codec == v1::CODEC_JPEG; }

// For JPEG, PNG and raw, whose frames each stand alone.
std::unique_ptr<Encoder> OpenPictureEncoder(v1::Codec codec);

}  // namespace scenecast::encode
