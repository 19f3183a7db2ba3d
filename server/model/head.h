// A scene's records as the next commit finds them.
#pragma once

#include "server/model/record.h"

namespace scenecast::scene {

struct Head {
  const RecordTable& published;
  // What the commits that wait for the disk have written. A null record was deleted.
  RecordTable pending{};

  // Null if there is none.
  const RecordRef& Find(const Key& key) const {
    const auto found = pending.find(key);
    return found == pending.end() ? FindPublished(key) : found->second;
  }
  const RecordRef& FindPublished(const Key& key) const {
    static const RecordRef kNone;
    const auto found = published.find(key);
    return found == published.end() ? kNone : found->second;
  }

  template <typename Visit>
  void ForEachKey(const Visit& visit) const {
    for (const auto& entry : published) {
      if (!pending.contains(entry.first)) visit(entry.first);
    }
    for (const auto& entry : pending) {
      if (entry.second != nullptr) visit(entry.first);
    }
  }
};

}  // namespace scenecast::scene
