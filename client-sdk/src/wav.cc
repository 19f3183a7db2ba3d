#include <scenecast/wav.h>

#include "wire/files/plain_wav.h"

namespace scenecast {

std::string WavOf(std::span<const float> samples, uint32_t rate, uint32_t channels) {
  std::string file = wire::PlainWavHeader(rate, channels, 2 * samples.size());
  wire::AppendWavSamples(samples, file);
  return file;
}

}  // namespace scenecast
