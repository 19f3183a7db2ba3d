// One client's queue of events. `Events` is a message with a position, events and a count of those
// dropped.
#pragma once

#include <condition_variable>
#include <mutex>

#include "server/base/time/time_source.h"
#include "server/model/position.h"

namespace scenecast::scene {

// One thread at a time adds and publishes, and one other takes. When it is full, the newest events
// are dropped and counted.
template <typename Events>
class EventQueue {
 public:
  explicit EventQueue(size_t capacity) : capacity_(static_cast<int>(capacity)) {}

  // Null if it is full.
  auto* Add() {
    const bool full = added_.events_size() == capacity_;
    if (full) added_.set_dropped(added_.dropped() + 1);
    return full ? nullptr : added_.add_events();
  }

  // Forgets what was added since it last published.
  void Discard() { added_.Clear(); }

  // Lets what was added be taken, now that the scene stands at `position`.
  void Publish(const Position& position) {
    const std::lock_guard lock(mutex_);
    *waiting_.mutable_position() = ToProto(position);
    const int kept = std::min(added_.events_size(), capacity_ - waiting_.events_size());
    for (int i = 0; i < kept; ++i) *waiting_.add_events() = added_.events(i);
    waiting_.set_dropped(waiting_.dropped() + added_.dropped() + (added_.events_size() - kept));
    // This keeps the messages, for the next events to use.
    added_.Clear();
    published_.notify_one();
  }

  // What has been published, even if that is nothing.
  Events Take() {
    const std::lock_guard lock(mutex_);
    Events taken;
    *taken.mutable_position() = waiting_.position();
    taken.Swap(&waiting_);
    return taken;
  }

  // Whether there is something to take.
  bool Wait(Seconds most) {
    std::unique_lock lock(mutex_);
    return published_.wait_for(
        lock, most, [&] { return !waiting_.events().empty() || waiting_.dropped() > 0; });
  }

 private:
  const int capacity_{};
  Events added_;

  std::mutex mutex_;
  std::condition_variable published_;
  Events waiting_;
};

// Drops the watches that nobody else holds, and publishes to the rest.
template <typename Watch>
void PublishTo(std::vector<std::shared_ptr<Watch>>& watches, const Position& position) {
  std::erase_if(watches, [](const auto& watch) { return watch.use_count() == 1; });
  for (const auto& watch : watches) watch->Publish(position);
}

}  // namespace scenecast::scene
