#include "server/rpc/caller.h"

#include "server/scene/sharing/edit_scope.h"
#include "wire/changes.h"

namespace scenecast::rpc {

scene::Scope Caller::scope() const {
  return [this](const std::string& scene) { return grant->Covers(scene); };
}

scene::CommitGuard Caller::GuardFor(const scene::Scene& scene) const {
  scene::CommitGuard guard{[this, &scene](const v1::CommitRequest& request) {
    RETURN_IF_ERROR(quota->Commit(grant->limits));
    return CheckAssets(request, scene);
  }};
  if (grant->subtree.empty()) return guard;
  guard.check = [this](const v1::CommitRequest& request, const scene::Transaction& transaction) {
    return scene::CheckWithin(grant->subtree, request, transaction);
  };
  return guard;
}

bool Caller::MayUse(const std::string& digest, const scene::Scene& scene) const {
  return grant->scenes.empty() || scene.HasAsset(digest);
}

absl::Status Caller::CheckAssets(const google::protobuf::Message& message,
                                 const scene::Scene& scene) const {
  if (grant->scenes.empty()) return absl::OkStatus();
  std::set<std::string> digests;
  wire::CollectDigests(message, digests);
  for (const std::string& digest : digests) {
    RETURN_IF_ERROR(store::CheckDigest("sha256", digest));
    if (!MayUse(digest, scene)) return store::MissingAsset("sha256", digest);
  }
  return absl::OkStatus();
}

}  // namespace scenecast::rpc
