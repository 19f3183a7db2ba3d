// Taking back one commit's change to a record, and keeping what others have done to it since.
#pragma once

#include "server/transaction/revision.h"

namespace scenecast::scene {

struct Reversal {
  // Whether a write of that revision may be overwritten, if it left the value as the change did.
  std::function<bool(uint64_t)> may_overwrite;
  // That the reversal makes.
  uint64_t revision = 0;
  assets::AssetCache& cache;
};

// `current` and the result are null where the record is absent. It can give UNDO_CONFLICT.
absl::StatusOr<RecordRef> Reverted(const RecordChange& change, const RecordRef& current,
                                   const Reversal& reversal);

// `old` in place of `current`, which may be null, as if all of it were written at `revision`.
RecordRef Reinstated(const Record& old, const Record* current, uint64_t revision);

}  // namespace scenecast::scene
