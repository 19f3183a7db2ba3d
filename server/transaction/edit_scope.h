// Holding a commit to one subtree.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/model/record.h"

namespace scenecast::scene {

class Transaction;

// Whether the node exists, and is `root` or lies below it.
bool IsWithin(const std::string& root, const std::string& id, const Finder& find);
// Whether it is a material whose ID is `root`, a dot and more.
bool IsMaterialOf(const std::string& root, const Key& key);

// PERMISSION_DENIED unless all that it changes is the subtree of `root`, before and after, or a
// material of `root`. The root must stay, under the same parent.
absl::Status CheckWithin(const std::string& root, const v1::CommitRequest& request,
                         const Transaction& transaction);

}  // namespace scenecast::scene
