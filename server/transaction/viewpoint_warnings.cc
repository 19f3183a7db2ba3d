#include "server/transaction/viewpoint_warnings.h"

#include "scenecast/v1/review.pb.h"
#include "server/components/animation/poser.h"
#include "server/components/drawables/part_checks.h"
#include "server/components/materials/model_materials.h"
#include "server/components/parts/part_filter.h"
#include "server/components/review/saved_viewpoint.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

// Each searches for the nearest name.
constexpr size_t kMostViewpointWarnings = 4;

absl::Status CheckNamesOf(const std::string& key, const v1::NodeOverride& change,
                          const Lookup& scene, assets::AssetCache& cache) {
  const NodeOrPart target(key);
  const Key node{Kind::kNode, target.node};
  RETURN_IF_ERROR(RequirePlace(scene, "nodes", node, target.part, ""));
  if (!change.material().empty())
    RETURN_IF_ERROR(scene.Require("material", {Kind::kMaterial, change.material()}).status());
  if (change.materials().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const RecordRef record, scene.Require("nodes", node, "model"));
  return ModelMaterials::Build(*BodyOf(*record)->model, change.materials(), nullptr, cache)
      .status();
}

absl::Status CheckNamesOf(const v1::PartRule& rule, const Lookup& scene) {
  ASSIGN_OR_RETURN(const RecordRef node,
                   scene.Require("node", {Kind::kNode, rule.node()}, "model"));
  return CheckFilter(*BodyOf(*node)->model, rule.where());
}

}  // namespace

std::vector<std::string> ViewpointWarnings(const Record& node, const Record* before,
                                           const Lookup& scene, assets::AssetCache& cache) {
  std::vector<std::string> warnings;
  const auto* viewpoint = node.Find<SavedViewpoint>();
  if (viewpoint == nullptr || (before != nullptr && before->Find<SavedViewpoint>() == viewpoint))
    return warnings;
  const auto warn = [&](const auto& check) {
    if (warnings.size() == kMostViewpointWarnings) return;
    if (const absl::Status status = check(); !status.ok())
      warnings.push_back("some of its viewpoint has no effect: " + std::string(status.message()));
  };
  const v1::SavedViewpoint& saved = *viewpoint->written;
  for (const auto& entry : saved.nodes())
    warn([&] { return CheckNamesOf(entry.first, entry.second, scene, cache); });
  for (const v1::PartRule& rule : saved.parts()) warn([&] { return CheckNamesOf(rule, scene); });
  for (const auto& entry : saved.materials())
    warn([&] { return scene.Require("materials", {Kind::kMaterial, entry.first}).status(); });
  return warnings;
}

}  // namespace scenecast::scene
