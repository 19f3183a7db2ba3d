#include "server/assets/sound_clip.h"

#include "wire/files/plain_wav.h"

namespace scenecast::assets {

std::optional<SoundClip> ReadPlainWav(std::string_view file) {
  if (file.size() <= wire::kPlainWavHeaderBytes || file.size() > UINT32_MAX) return std::nullopt;
  const auto byte = [&](size_t place) -> uint32_t { return static_cast<uint8_t>(file[place]); };
  const SoundClip clip{.rate = byte(24) | byte(25) << 8 | byte(26) << 16,
                       .channels = byte(22),
                       .samples = file.substr(wire::kPlainWavHeaderBytes)};
  if (clip.channels < 1 || clip.channels > 2 || clip.rate < wire::kLowestSampleRate ||
      clip.rate > wire::kHighestSampleRate ||
      clip.samples.size() % (size_t{2} * clip.channels) != 0 ||
      !file.starts_with(wire::PlainWavHeader(clip.rate, clip.channels, clip.samples.size())))
    return std::nullopt;
  return clip;
}

}  // namespace scenecast::assets
