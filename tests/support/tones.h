// Makes sounds, and measures mixed ones.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include <scenecast/wav.h>

namespace scenecast::test {

inline constexpr double kToneAmplitude = 0.25;

// A WAV file of a sine wave.
inline std::string Tone(double hertz, double seconds = 1, uint32_t rate = 48000) {
  std::vector<float> samples(std::lround(seconds * rate));
  for (size_t i = 0; i < samples.size(); ++i) {
    samples[i] = static_cast<float>(
        kToneAmplitude * std::sin(2 * std::numbers::pi * hertz * static_cast<double>(i) / rate));
  }
  return WavOf(samples, rate);
}

// At 48,000 Hz, with the left and the right channel in turn.
struct Stereo {
  std::vector<float> samples;

  size_t frames() const { return samples.size() / 2; }

  // In seconds. What it lacks is silence.
  Stereo Between(double from, double to) const {
    Stereo all = *this;
    all.samples.resize(2 * std::lround(to * 48000));
    return {{all.samples.begin() + 2 * std::lround(from * 48000), all.samples.end()}};
  }

  // Of one frequency, as a share of a Tone's.
  double Level(double hertz, size_t channel = 0) const {
    std::complex<double> sum;
    for (size_t i = 0; i < frames(); ++i) {
      const auto at = static_cast<double>(i);
      const double hann = 1 - std::cos(2 * std::numbers::pi * at / static_cast<double>(frames()));
      sum += hann * samples[2 * i + channel] *
             std::polar(1.0, 2 * std::numbers::pi * hertz * at / 48000);
    }
    return 2 * std::abs(sum) / static_cast<double>(frames()) / kToneAmplitude;
  }

  // The root of the mean square.
  double Rms() const {
    double sum = 0;
    for (const float sample : samples) sum += sample * sample;
    return std::sqrt(sum / static_cast<double>(samples.size()));
  }

  // Of a single tone, from the left channel's rising zero crossings.
  double Hertz() const {
    std::vector<double> crossings;
    for (size_t i = 1; i < frames(); ++i) {
      const double before = samples[2 * i - 2];
      if (before < 0 && samples[2 * i] >= 0)
        crossings.push_back(static_cast<double>(i) + before / (before - samples[2 * i]));
    }
    if (crossings.size() < 2) return 0;
    return 48000 * static_cast<double>(crossings.size() - 1) /
           (crossings.back() - crossings.front());
  }

  // The seconds until it first gets loud, or its length.
  double Onset() const {
    size_t i = 0;
    while (i < frames() && std::abs(samples[2 * i]) < kToneAmplitude / 5) ++i;
    return static_cast<double>(i) / 48000;
  }
};

}  // namespace scenecast::test
