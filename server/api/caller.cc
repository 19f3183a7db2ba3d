#include "server/api/caller.h"

#include "server/api/pixels_role.h"
#include "server/api/subtree_reader.h"
#include "server/components/node/upright.h"
#include "server/components/settings/settings.h"
#include "server/replica/saved_viewpoints.h"
#include "server/transaction/edit_scope.h"
#include "wire/protocol/changes.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

// Each new graph is a shader for the scene's worker to compile.
absl::Status CheckBringsNoGraph(const v1::Shot& shot) {
  const auto check = [](const char* field, const auto& patches) {
    for (const auto& [name, patch] : patches) {
      const v1::MaterialGraph& graph = patch.graph();
      if (!graph.has_asset() && !graph.has_outputs() && graph.nodes().empty()) continue;
      return wire::FieldError(v1::REASON_PERMISSION_DENIED, field,
                              "has a graph's nodes, outputs or asset, which need an editor's "
                              "token; any token may set its inputs, textures and gradients");
    }
    return absl::OkStatus();
  };
  for (const auto& [id, change] : shot.nodes()) RETURN_IF_ERROR(check("nodes", change.materials()));
  return check("materials", shot.materials());
}

}  // namespace

scene::Scope Caller::scope() const {
  return [this](const std::string& scene) { return grant->Covers(scene); };
}

scene::CommitGuard Caller::GuardFor(const scene::Scene& scene) const {
  scene::CommitGuard guard{[this, &scene](const v1::CommitRequest& request) {
    RETURN_IF_ERROR(quota->Commit(grant->limits));
    if (std::ranges::any_of(request.operations(), &v1::Operation::has_restore_revision))
      RETURN_IF_ERROR(grant->RequireHistory());
    if (grant->reads_only_subtree)
      RETURN_IF_ERROR(CheckNamesOnlySubtree(grant->subtree, request, scene.lookup().find));
    return CheckAssets(request, scene);
  }};
  guard.call = call;
  if (grant->subtree.empty()) return guard;
  guard.check = [this](const v1::CommitRequest& request, const scene::Transaction& transaction) {
    RETURN_IF_ERROR(scene::CheckWithin(grant->subtree, request, transaction));
    return grant->reads_only_subtree
               ? CheckRefersOnlyToSubtree(grant->subtree, request, transaction)
               : absl::OkStatus();
  };
  if (grant->reads_only_subtree) guard.redact = WithoutOtherNames;
  return guard;
}

absl::Status Caller::CheckReadable(const char* field, const std::string& node,
                                   const scene::Scene& scene) const {
  if (!grant->reads_only_subtree || scene::IsWithin(grant->subtree, node, scene.lookup().find))
    return absl::OkStatus();
  return scene::Missing(field, {scene::Kind::kNode, node}, " in the token's subtree");
}

absl::Status Caller::AdmitShot(v1::Shot& shot, const scene::Scene& scene, bool resume) const {
  if (!reads()) {
    RETURN_IF_ERROR(CheckShotForPixelsRole(shot, scene.lookup(), resume));
    shot.set_as_visitor(true);
  }
  if (grant->role <= access::Role::kViewer) RETURN_IF_ERROR(CheckBringsNoGraph(shot));
  RETURN_IF_ERROR(CheckAssets(shot, scene));
  if (scene.lookup().find({})->core<scene::Settings>().up.z) {
    if (shot.has_free_camera()) scene::AimWithZUp(*shot.mutable_free_camera());
    for (v1::Inset& inset : *shot.mutable_insets()) {
      if (inset.has_free_camera()) scene::AimWithZUp(*inset.mutable_free_camera());
    }
  }
  const absl::Status applied =
      scene::ApplySavedViewpoint(scene.lookup(), scene.services().assets, shot);
  if (!reads()) DropOverridesOfHiddenNodes(shot, scene.lookup());
  if (resume) shot.clear_saved_viewpoint();
  return resume ? absl::OkStatus() : applied;
}

bool Caller::MayUse(const std::string& digest, const scene::Scene& scene) const {
  return grant->scenes.empty() || scene.assets().Has(digest);
}

absl::Status Caller::CheckAssets(const google::protobuf::Message& message,
                                 const scene::Scene& scene) const {
  if (grant->scenes.empty() && grant->shaders) return absl::OkStatus();
  absl::Status status;
  wire::VisitDigests(message, [&](const std::string& digest, bool shader) {
    if (!grant->scenes.empty()) status.Update(store::CheckDigest("sha256", digest));
    if (!MayUse(digest, scene)) status.Update(store::MissingAsset("sha256", digest));
    if (shader && !grant->shaders && !scene.services().assets.HasShader(digest)) {
      status.Update(wire::Error(
          v1::REASON_PERMISSION_DENIED,
          fmt::format("new shader code needs a token with \"shaders\": true, and {} is not one",
                      wire::Quoted(grant->name))));
    }
  });
  return status;
}

}  // namespace scenecast::api
