// The monotonic time that expiries and the realtime clock go by. Tests pass their own.
#pragma once

#include <chrono>
#include <functional>

namespace scenecast {

using Instant = std::chrono::steady_clock::time_point;
using Seconds = std::chrono::duration<double>;
using TimeSource = std::function<Instant()>;

inline Instant SteadyNow() { return std::chrono::steady_clock::now(); }

inline Instant After(Instant start, double seconds) {
  return start + std::chrono::duration_cast<Instant::duration>(Seconds(seconds));
}

}  // namespace scenecast
