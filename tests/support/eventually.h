// Waiting for what no event tells of.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace scenecast::test {

// It asks until the answer is yes, for up to a minute.
inline bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace scenecast::test
