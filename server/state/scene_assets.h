// The uploads that are a scene's own: those that were uploaded for it or used in it.
#pragma once

#include <mutex>
#include <set>

#include "server/store/blob_store.h"

namespace scenecast::scene {

// Thread-safe. Each string is a digest.
class SceneAssets {
 public:
  explicit SceneAssets(store::BlobStore& blobs) : blobs_(blobs) {}

  bool Has(const std::string& digest) const {
    const std::lock_guard lock(mutex_);
    return digests_.contains(digest);
  }

  std::set<std::string> All() const {
    const std::lock_guard lock(mutex_);
    return digests_;
  }

  void Add(const std::string& digest) {
    const std::lock_guard lock(mutex_);
    digests_.insert(digest);
  }

  // For one that a record names.
  void AddUsed(const std::string& digest) {
    Add(digest);
    blobs_.NoteUsed(digest);
  }

  // For one that the store has, though this server may never have seen it.
  void AddStored(const std::string& digest) {
    blobs_.Expect(digest);
    Add(digest);
  }

  void DropExpired() {
    const std::lock_guard lock(mutex_);
    std::erase_if(digests_, [&](const std::string& digest) { return !blobs_.Has(digest); });
  }

 private:
  store::BlobStore& blobs_;
  mutable std::mutex mutex_;
  std::set<std::string> digests_;
};

}  // namespace scenecast::scene
