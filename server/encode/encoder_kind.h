// The video encoders of libavcodec that the server can use, and how each is set up for low delay.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/encode/encoder.h"

namespace scenecast::encode {

enum class EncoderApi { kNvenc, kVaapi, kSoftware };

// How an encoder is held to the link.
enum class RateMode {
  // We choose each frame's quantiser.
  kQuantizer,
  // It follows a bitrate, which can change as it runs.
  kBitrate,
  // It follows the bitrate that it was opened with.
  kFixedBitrate,
};

struct EncoderKind {
  // libavcodec's.
  const char* name;
  v1::Codec codec;
  EncoderApi api;
  RateMode rate;
};

// The card that renders, so that it encodes too.
struct EncoderDevice {
  // A file in /dev/dri. Empty for the first.
  std::string render_node;
  std::optional<int> cuda_device;
};

// For each codec, the best first.
std::span<const EncoderKind> AllEncoderKinds();

// libavcodec's private options.
std::vector<std::pair<const char*, std::string>> OptionsOf(const EncoderKind& kind,
                                                           v1::H264Profile profile);

}  // namespace scenecast::encode
