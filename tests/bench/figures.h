// Timing, and what turns timings into figures.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/limits/time_source.h"

namespace scenecast::bench {

inline double MillisecondsSince(Instant start) {
  return Seconds(SteadyNow() - start).count() * 1000;
}

inline double Percentile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(std::ceil(fraction * static_cast<double>(values.size()))) - 1];
}

inline double Median(std::vector<double> values) { return Percentile(std::move(values), 0.5); }

inline double Rounded(double value) { return std::round(value * 1000) / 1000; }

}  // namespace scenecast::bench
