// The segments of one scene's stored history, as they were at one instant.
#pragma once

#include "server/persistence/persistence.h"
#include "server/persistence/segment.h"

namespace scenecast::scene {

// For one call. Not thread-safe.
class SegmentList {
 public:
  // NOT_STORED for a scene that is not durable.
  static absl::StatusOr<std::unique_ptr<SegmentList>> Open(const Persistence& persistence,
                                                           const PublishedState& published,
                                                           const Services& services);
  SegmentList(const Services& services, int64_t scene)
      : services_(services), scene_(scene), memory_(services.scene_memory) {}

  // False if the scene keeps no history. It then has only its open segment.
  bool retains() const { return retains_; }
  std::optional<uint64_t> oldest() const { return oldest_; }

  // The oldest is 0, and the last is the open one.
  size_t size() const { return starts_.size() - 1; }
  // With `size()`, it is where the scene is now.
  const Position& StartOf(size_t number) const { return starts_.at(number); }
  // The last that starts at or before that revision and tick, or nothing.
  std::optional<size_t> Find(uint64_t revision, uint64_t tick) const;
  // What it would cost to read, and when its last revision was made.
  uint64_t BytesOf(size_t number) const;
  int64_t LastTimeOf(size_t number) const;
  // It lasts until the next call. REVISION_GONE if it has just been dropped.
  absl::StatusOr<const store::StoredScene*> Read(size_t number);

 private:
  const Services& services_;
  const int64_t scene_;
  MemoryBudget::Account memory_;
  bool retains_ = false;
  std::optional<uint64_t> oldest_;
  v1::StoredHistory index_;
  std::vector<Position> starts_;
  store::StoredScene open_;
  store::StoredScene sealed_;
};

// NOT_STORED, with the reason, unless the scene stores its history.
absl::Status CheckStoresHistory(const Persistence& persistence, const Services& services);

}  // namespace scenecast::scene
