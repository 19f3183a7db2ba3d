// When to try again after a broken connection.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <random>

namespace scenecast {

class Backoff {
 public:
  using Clock = std::chrono::steady_clock;

  // It gives up once it has been failing for `patience`.
  explicit Backoff(std::chrono::milliseconds patience) : patience_(patience) {}

  // For an attempt that got somewhere before it failed.
  void Reset() { failing_since_.reset(); }

  // After a failure: when to try again, if at all.
  std::optional<Clock::time_point> Next() {
    using std::chrono::milliseconds;
    const Clock::time_point now = Clock::now();
    if (!failing_since_) failing_since_ = now;
    const auto failing = std::chrono::duration_cast<milliseconds>(now - *failing_since_);
    if (failing >= patience_) return std::nullopt;
    // At random, so that the clients of a server that restarts do not all return at once.
    const milliseconds longest = std::clamp(failing / 2, milliseconds(20), milliseconds(1000));
    return now + longest * (128 + std::random_device()() % 128) / 256;
  }

 private:
  std::chrono::milliseconds patience_;
  std::optional<Clock::time_point> failing_since_;
};

}  // namespace scenecast
