// Keeps the commits of a caller who may read only a subtree from telling it of the rest.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/transaction/transaction.h"

namespace scenecast::api {

// Before the commit is tried: PERMISSION_DENIED if it names anything else that exists. Whether such
// a commit fails, and why, would depend on what that holds.
absl::Status CheckNamesOnlySubtree(const std::string& root, const v1::CommitRequest& request,
                                   const scene::Finder& find);

// PERMISSION_DENIED if it makes a node depend on one outside, whose pose would then show in its
// own.
absl::Status CheckRefersOnlyToSubtree(const std::string& root, const v1::CommitRequest& request,
                                      const scene::Transaction& transaction);

// The failure, without any text that could suggest or name other things in the scene.
absl::Status WithoutOtherNames(const absl::Status& failure);

}  // namespace scenecast::api
