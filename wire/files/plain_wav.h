// The plainest WAV file: a header of 44 bytes, and then samples of 16 bits. The server plays these
// as they are, and converts every other sound file to one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>

namespace scenecast::wire {

inline constexpr size_t kPlainWavHeaderBytes = 44;
// In samples a second.
inline constexpr uint32_t kLowestSampleRate = 1000;
inline constexpr uint32_t kHighestSampleRate = 192'000;

inline std::string PlainWavHeader(uint32_t rate, uint32_t channels, uint32_t sample_bytes) {
  const auto number = [](uint32_t value, size_t bytes) {
    std::string text;
    for (; text.size() < bytes; value >>= 8) text.push_back(static_cast<char>(value));
    return text;
  };
  return "RIFF" + number(36 + sample_bytes, 4) + "WAVEfmt " + number(16, 4) + number(1, 2) +
         number(channels, 2) + number(rate, 4) + number(2 * rate * channels, 4) +
         number(2 * channels, 2) + number(16, 2) + "data" + number(sample_bytes, 4);
}

// What lies outside -1 to 1 is clipped, and NaN is silence.
inline void AppendWavSamples(std::span<const float> samples, std::string& file) {
  for (const float sample : samples) {
    const auto level =
        std::isnan(sample) ? 0 : std::lrint(std::clamp(sample * 32768, -32768.0F, 32767.0F));
    file.push_back(static_cast<char>(level));
    file.push_back(static_cast<char>(level >> 8));
  }
}

}  // namespace scenecast::wire
