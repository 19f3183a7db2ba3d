// A loop whose slow items do not hold up the rest.
#pragma once

#include <atomic>
#include <future>
#include <vector>

namespace scenecast {

// Calls `work` with each item, and returns when all are done. One thread does them in order, and
// while that takes long, more join in.
template <typename Item, typename Work>
void ForEachConcurrently(const std::vector<Item>& items, const Work& work) {
  constexpr auto kPatience = std::chrono::milliseconds(20);
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads;
  while (next < items.size()) {
    threads.push_back(std::async(std::launch::async, [&] {
      for (size_t i = next++; i < items.size(); i = next++) work(items[i]);
    }));
    threads.back().wait_for(kPatience);
  }
}

}  // namespace scenecast
