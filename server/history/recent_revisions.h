// The latest revisions of a scene, with no gap, for its watches.
#pragma once

#include <deque>
#include <optional>

#include "server/transaction/revision.h"

namespace scenecast::scene {

// Not thread-safe. Add and Trim return the revisions that they drop, to be freed outside a lock.
class RecentRevisions {
 public:
  RecentRevisions(const Limits& limits, MemoryBudget* memory) : limits_(limits), account_(memory) {}

  std::vector<RevisionRef> Add(RevisionRef revision);
  std::vector<RevisionRef> Trim(Instant now);
  // It takes them only if they lead up to its own, in a scene that is at `latest`.
  void Prepend(const std::deque<RevisionRef>& earlier, uint64_t latest);
  // Drops that one and all before it.
  void DropUpTo(uint64_t revision);
  const std::deque<RevisionRef>& all() const { return revisions_; }

  // The first `most` of those after `revision`, in a scene that is at `latest`. Nothing unless it
  // has them.
  std::optional<std::vector<RevisionRef>> After(uint64_t revision, uint64_t latest,
                                                size_t most) const;

 private:
  const Limits& limits_;
  MemoryBudget::Account account_;
  std::deque<RevisionRef> revisions_;
  uint64_t bytes_ = 0;
};

}  // namespace scenecast::scene
