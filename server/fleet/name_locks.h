// A lock for each name, so that work on one scene holds up no other.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace scenecast::fleet {

// Thread-safe.
class NameLocks {
 public:
  // It is held until the result goes.
  [[nodiscard]] std::shared_ptr<void> Lock(const std::string& name) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !held_.contains(name); });
    return Hold(name);
  }

  // Null if it is held already.
  [[nodiscard]] std::shared_ptr<void> TryLock(const std::string& name) {
    const std::lock_guard lock(mutex_);
    return held_.contains(name) ? nullptr : Hold(name);
  }

 private:
  std::shared_ptr<void> Hold(const std::string& name) {
    const auto entry = held_.insert(name).first;
    return {this, [this, entry](void*) {
              const std::lock_guard lock(mutex_);
              held_.erase(entry);
              freed_.notify_all();
            }};
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> held_;
};

}  // namespace scenecast::fleet
