// Holding a commit to one subtree.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/model/ids.h"

namespace scenecast::scene {

class Transaction;

// PERMISSION_DENIED unless all that it changes is the subtree of `root`, before and after, or a
// material whose ID is `root`, a dot and more. The root must stay, under the same parent.
absl::Status CheckWithin(const std::string& root, const v1::CommitRequest& request,
                         const Transaction& transaction);

}  // namespace scenecast::scene
