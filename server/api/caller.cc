#include "server/api/caller.h"

#include <algorithm>

#include "server/api/pixels_role.h"
#include "server/api/subtree_reader.h"
#include "server/components/drawables/drawable.h"
#include "server/components/node/upright.h"
#include "server/components/settings/settings.h"
#include "server/model/field_rules.h"
#include "server/replica/overrides.h"
#include "server/replica/saved_viewpoints.h"
#include "server/transaction/edit_scope.h"
#include "wire/protocol/changes.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

// Each of these two is true too of a patch that does not apply, which is refused or passed over
// later.
bool KeepsShaderOfMaterial(const scene::Scene& scene, const std::string& id,
                           const v1::Material& patch) {
  const scene::RecordRef own = scene.lookup().find({scene::Kind::kMaterial, id});
  if (own == nullptr) return true;
  const auto patched = scene::PatchedMaterial(*own, patch, scene.services().assets);
  return !patched.ok() || (*patched)->core<scene::Material>().surface->shader.code ==
                              own->core<scene::Material>().surface->shader.code;
}

bool KeepsShadersOfModel(const scene::Scene& scene, const std::string& id, const std::string& name,
                         const v1::Material& patch) {
  const scene::RecordRef node = scene.lookup().find({scene::Kind::kNode, id});
  const scene::Drawable* body = node == nullptr ? nullptr : scene::BodyOf(*node);
  if (body == nullptr || body->materials == nullptr) return true;
  scene::MaterialPatches patches;
  patches[name] = patch;
  const auto patched = scene::ModelMaterials::Build(*body->model, patches, body->materials.get(),
                                                    scene.services().assets);
  return !patched.ok() || std::ranges::all_of((*patched)->shaders(), [&](const auto& code) {
    return std::ranges::count(body->materials->shaders(), code) > 0;
  });
}

// Each new graph is a shader for the scene's worker to compile. A value can make one too, as a
// gradient with another number of stops does.
absl::Status CheckBringsNoGraph(const v1::Shot& shot, const scene::Scene& scene) {
  size_t count = 0;
  const auto check = [&](const std::string& field, const auto& patches,
                         const auto& keeps_shaders) -> absl::Status {
    for (const auto& entry : patches) {
      if (!entry.second.has_graph()) continue;
      RETURN_IF_ERROR(CheckLimit(scene.services().limits, &Limits::max_shot_materials, ++count,
                                 "material patches"));
      v1::Material patch;
      const v1::MaterialGraph& graph = *patch.mutable_graph() = entry.second.graph();
      if (!graph.has_asset() && !graph.has_outputs() && graph.nodes().empty() &&
          (!scene::CheckFields(patch).ok() || keeps_shaders(entry.first, patch)))
        continue;
      return wire::FieldError(
          v1::REASON_PERMISSION_DENIED,
          fmt::format("{}[{}].graph", field, wire::Quoted(entry.first)),
          "would make a new shader, which needs an editor's token; any token may give its inputs, "
          "textures and gradients new values of the same sizes");
    }
    return absl::OkStatus();
  };
  for (const auto& node : shot.nodes()) {
    RETURN_IF_ERROR(check(fmt::format("nodes[{}].materials", wire::Quoted(node.first)),
                          node.second.materials(),
                          [&](const std::string& name, const v1::Material& patch) {
                            return KeepsShadersOfModel(scene, node.first, name, patch);
                          }));
  }
  return check("materials", shot.materials(),
               [&](const std::string& id, const v1::Material& patch) {
                 return KeepsShaderOfMaterial(scene, id, patch);
               });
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
  RETURN_IF_ERROR(CheckAssets(shot, scene));
  if (grant->role <= access::Role::kViewer) RETURN_IF_ERROR(CheckBringsNoGraph(shot, scene));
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
