// A sound's samples.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace scenecast::assets {

struct SoundClip {
  // In frames a second. A frame has a sample for each channel.
  uint32_t rate = 0;
  // 1 or 2.
  uint32_t channels = 0;
  // At least one frame, as a plain WAV file has them.
  std::string_view samples;
  // Keeps `samples`.
  std::shared_ptr<const void> owner{};

  uint64_t frames() const { return samples.size() / 2 / channels; }
  double seconds() const { return static_cast<double>(frames()) / rate; }
  // From -1 to 1. A clip with one channel has it on both sides.
  float At(uint64_t frame, uint32_t channel) const {
    const char* bytes = &samples[2 * (frame * channels + channel % channels)];
    return static_cast<float>(static_cast<int8_t>(bytes[1]) * 256 +
                              static_cast<uint8_t>(bytes[0])) /
           32768;
  }
};

// Nothing unless it is a file as wire/files/plain_wav.h has it. The result lies in `file`.
std::optional<SoundClip> ReadPlainWav(std::string_view file);

}  // namespace scenecast::assets
