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
    const auto entry = held_.insert(name).first;
    return {nullptr, [this, entry](void*) {
              const std::lock_guard lock(mutex_);
              held_.erase(entry);
              freed_.notify_all();
            }};
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> held_;
};

}  // namespace scenecast::fleet
