// Timing, and what turns timings into figures.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "server/base/time/time_source.h"

namespace scenecast::bench {

inline double MillisecondsSince(Instant start) {
  return Seconds(SteadyNow() - start).count() * 1000;
}

inline double Percentile(std::vector<double> values, double fraction) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return values[static_cast<size_t>(std::ceil(fraction * static_cast<double>(values.size()))) - 1];
}

inline double Median(std::vector<double> values) { return Percentile(std::move(values), 0.5); }

inline double Mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The PSNR of some frames, from each one's mean squared error.
inline double Decibels(const std::vector<double>& errors) {
  return 10 * std::log10(255 * 255 / Mean(errors));
}

inline double Rounded(double value) { return std::round(value * 1000) / 1000; }

}  // namespace scenecast::bench
