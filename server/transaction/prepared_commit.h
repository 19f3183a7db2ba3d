// The part of a commit's checking and decoding that needs no scene, and so no lock.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/assets/asset_cache.h"
#include "server/model/checkpoint.h"

namespace scenecast::scene {

// Of each kind, in one answer.
inline constexpr size_t kMaxWarnings = 32;

// Hold it until the commit ends: it keeps the decoded assets.
struct PreparedCommit {
  std::vector<assets::LoadedAsset> assets;
  std::vector<std::string> warnings;
  // The request with the conversions of its assets, to commit in its place. Null if it needs none.
  std::shared_ptr<v1::CommitRequest> converted;
  // As in OperationContext. PrepareCommit leaves it to its caller.
  CheckpointRef past{};
};

absl::StatusOr<PreparedCommit> PrepareCommit(const v1::CommitRequest& request, const Limits& limits,
                                             assets::AssetCache& cache);

}  // namespace scenecast::scene
