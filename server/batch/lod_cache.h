// The levels of detail of geometries, built on a thread of their own when a frame first wants them.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include <absl/container/flat_hash_map.h>

#include "server/assets/geometry/lod.h"
#include "server/base/time/time_source.h"

namespace scenecast::batch {

// Use it from one thread.
class LodCache {
 public:
  // Past `most_bytes`, geometries get none until others have gone.
  explicit LodCache(uint64_t most_bytes);

  // Null until it is built, and for a geometry that can have none. It lasts until the next Trim.
  const assets::Lod* Find(const assets::GeometryRef& geometry);

  // Drops those whose geometry is gone, or that no frame has wanted for some minutes.
  void Trim(Instant now);

  uint64_t bytes() const { return bytes_; }
  // How many geometries wait to be built.
  uint64_t pending() const { return pending_; }

 private:
  struct Entry {
    std::weak_ptr<const assets::Geometry> geometry;
    // The builder sets `lod` and then `done`.
    std::optional<assets::Lod> lod;
    std::atomic<bool> done = false;
    bool wanted = true;
    Instant last_wanted;
  };

  void Build(const std::stop_token& stop);

  const uint64_t most_bytes_{};
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<uint64_t> pending_ = 0;
  absl::flat_hash_map<const assets::Geometry*, std::shared_ptr<Entry>> entries_;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  // At most one for each geometry.
  std::deque<std::shared_ptr<Entry>> queue_;
  std::jthread builder_;
};

}  // namespace scenecast::batch
