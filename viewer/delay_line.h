// Keeps frames until they are due on the screen.
#pragma once

#include <chrono>
#include <deque>
#include <optional>

namespace scenecast::viewer {

// Frames leave in the order in which they came. For one thread.
template <typename Item>
class DelayLine {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  // With more than this, the oldest are due at once.
  static constexpr size_t kMostHeld = 16;

  void Add(Item frame, Instant due) { held_.push_back({std::move(frame), due}); }

  // The newest that is due. Older ones are dropped.
  std::optional<Item> TakeDue(Instant now) {
    size_t count = held_.size();
    while (count > 0 && held_[count - 1].due > now && held_.size() - count < kMostHeld) --count;
    if (count == 0) return std::nullopt;
    Item frame = std::move(held_[count - 1].frame);
    held_.erase(held_.begin(), held_.begin() + count);
    return frame;
  }

  // Instant::max() if it is empty.
  Instant next_due() const {
    Instant due = Instant::max();
    for (const Held& one : held_) due = std::min(due, one.due);
    return due;
  }

 private:
  struct Held {
    Item frame;
    Instant due;
  };

  std::deque<Held> held_;
};

}  // namespace scenecast::viewer
