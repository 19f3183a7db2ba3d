// Shared objects by key, each dropped once nothing has held or found it for a while.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "server/base/time/time_source.h"

namespace scenecast {

// Not thread-safe.
template <typename T>
class ExpiringTable {
 public:
  ExpiringTable(uint64_t idle_seconds, TimeSource now)
      : idle_(idle_seconds), now_(std::move(now)) {}

  // Keeps the object that has the key already, if one does.
  void Add(const std::string& key, std::shared_ptr<T> object) {
    entries_.try_emplace(key, Entry{std::move(object)}).first->second.last_used = now_();
  }

  // Null if it is missing.
  std::shared_ptr<T> Find(const std::string& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.last_used = now_();
    return found->second.object;
  }

  // This, like ForEach, does not count as a use.
  bool Has(const std::string& key) const { return entries_.contains(key); }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const auto& [key, entry] : entries_) visit(key, *entry.object);
  }

  void Erase(const std::string& key) { entries_.erase(key); }

  void Expire() {
    const Instant now = now_();
    for (auto& [key, entry] : entries_) {
      if (entry.object.use_count() > 1) entry.last_used = now;
    }
    absl::erase_if(entries_, [&](const auto& item) { return now - item.second.last_used > idle_; });
  }

  // Those that nothing holds, with the one that was used longest ago first.
  std::vector<std::string> UnheldByAge() const {
    std::vector<std::string> keys;
    for (const auto& [key, entry] : entries_) {
      if (entry.object.use_count() == 1) keys.push_back(key);
    }
    std::ranges::sort(keys, {}, [&](const std::string& key) { return entries_.at(key).last_used; });
    return keys;
  }

  size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    std::shared_ptr<T> object;
    Instant last_used;
  };

  const std::chrono::seconds idle_;
  const TimeSource now_;
  absl::flat_hash_map<std::string, Entry> entries_;
};

}  // namespace scenecast
