// Keeps each note's `orphaned` true to whether its target exists.
#pragma once

#include "server/transaction/transaction.h"

namespace scenecast::scene {

// Call it after a commit's operations. It adds a warning for each note that it marks. With
// `strict`, a note whose target the commit has just written is left unmarked, for the checks to
// refuse.
absl::Status MarkNotes(Transaction& transaction, bool strict, assets::AssetCache& cache,
                       std::vector<std::string>& warnings);

}  // namespace scenecast::scene
