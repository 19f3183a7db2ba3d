// A second-order Butterworth filter, for one channel.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace scenecast::audio {

// Until it is set, it passes everything. Setting it keeps its memory, so it can change as it runs.
class Biquad {
 public:
  // Each `cutoff` is a share of the sample rate.
  void SetLowpass(double cutoff) { cutoff < kHighest ? Set(cutoff, /*high=*/false) : Bypass(); }
  void SetHighpass(double cutoff) {
    cutoff > 0 ? Set(std::min(cutoff, kHighest), /*high=*/true) : Bypass();
  }

  double Filter(double in) {
    double out = in;
    if (on_) {
      out = b_[0] * (in + in_[1]) + b_[1] * in_[0] - a_[0] * out_[0] - a_[1] * out_[1];
      // Denormal numbers are slow.
      if (std::abs(out) < 1e-30) out = 0;
    }
    in_ = {in, in_[0]};
    out_ = {out, out_[0]};
    return out;
  }

 private:
  static constexpr double kHighest = 0.49;

  void Bypass() { on_ = false; }

  // By the bilinear transform.
  void Set(double cutoff, bool high) {
    const double k = std::tan(std::numbers::pi * cutoff);
    const double scale = 1 / (1 + std::numbers::sqrt2 * k + k * k);
    const double gain = high ? scale : k * k * scale;
    b_ = {gain, (high ? -2 : 2) * gain};
    a_ = {2 * (k * k - 1) * scale, (1 - std::numbers::sqrt2 * k + k * k) * scale};
    on_ = true;
  }

  bool on_ = false;
  std::array<double, 2> b_{};
  std::array<double, 2> a_{};
  // The latest first.
  std::array<double, 2> in_{};
  std::array<double, 2> out_{};
};

}  // namespace scenecast::audio
