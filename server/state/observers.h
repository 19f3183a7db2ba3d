// Wakes those who wait for a scene to change.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include <absl/status/statusor.h>

#include "server/model/position.h"

namespace scenecast::scene {

// Ends a subscription when it goes.
using Subscription = std::shared_ptr<void>;

// Thread-safe. It outlives its subscriptions.
class Observers {
 public:
  // It gets the position of each commit or simulated tick that changed something, or why the scene
  // closed. It runs on the writer's thread, so it may only note that and wake a thread of its own.
  using Observer = std::function<void(const absl::StatusOr<Position>&)>;

  Subscription Add(Observer observer) {
    const std::lock_guard lock(mutex_);
    return {nullptr,
            [this, entry = observers_.insert(observers_.end(), std::move(observer))](void*) {
              const std::lock_guard lock(mutex_);
              observers_.erase(entry);
            }};
  }

  void Notify(const absl::StatusOr<Position>& event) {
    const std::lock_guard lock(mutex_);
    for (const Observer& observer : observers_) observer(event);
  }

 private:
  std::mutex mutex_;
  std::list<Observer> observers_;
};

}  // namespace scenecast::scene
