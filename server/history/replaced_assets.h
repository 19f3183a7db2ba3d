// The uploads that a scene no longer shows, and that only its history keeps in memory.
#pragma once

#include <span>

#include "server/transaction/revision.h"

namespace scenecast::scene {

struct ReplacedAsset {
  std::string digest;
  Instant replaced;
};

// Of those that `revisions` took out of a record, and that none of `present` has.
std::optional<ReplacedAsset> OldestReplaced(std::span<const RevisionRef> revisions,
                                            const Records& present);

// Before the commit or after it.
bool HoldsAsset(const Revision& revision, const std::string& digest);

}  // namespace scenecast::scene
