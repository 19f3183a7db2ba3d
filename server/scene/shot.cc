#include "server/scene/shot.h"

#include <glm/gtc/matrix_transform.hpp>

#include "server/scene/drawable.h"
#include "server/scene/field_rules.h"
#include "server/scene/placement.h"
#include "server/scene/record_builder.h"
#include "server/scene/scene.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

absl::StatusOr<Viewpoint> CompileFreeCamera(const v1::FreeCamera& camera,
                                            assets::AssetCache& cache) {
  v1::Node node;
  *node.mutable_position() = camera.position();
  if (camera.has_rotation()) *node.mutable_rotation() = camera.rotation();
  if (camera.has_look_at()) *node.mutable_look_at() = camera.look_at();
  ASSIGN_OR_RETURN(const RecordRef record, BuildRecord(nullptr, {.patch = node}, cache));
  absl::StatusOr<Lens> lens = CompileLens(camera.lens());
  if (!lens.ok()) return wire::InField("lens", lens.status());
  const sim::Pose pose = record->core<Placement>().pose();
  return Viewpoint{pose.position, pose.rotation, *std::move(lens)};
}

absl::StatusOr<Shot> Compile(const v1::Shot& authored, LimitField side_limit,
                             const Services& services) {
  RETURN_IF_ERROR(CheckFields(authored));
  RETURN_IF_ERROR(CheckLimit(services.limits, side_limit,
                             std::max(authored.width(), authored.height()), "pixels along a side"));
  RETURN_IF_ERROR(CheckLimit(services.limits, &Limits::max_shot_materials,
                             authored.materials_size(), "material patches"));
  Dependencies dependencies;
  RETURN_IF_ERROR(CollectDependencies(authored, services.assets, dependencies));
  Shot shot{.authored = authored,
            .size = {authored.width(), authored.height()},
            .assets = std::move(dependencies.assets)};
  if (authored.has_free_camera()) {
    absl::StatusOr<Viewpoint> viewpoint =
        CompileFreeCamera(authored.free_camera(), services.assets);
    if (!viewpoint.ok()) return wire::InField("free_camera", viewpoint.status());
    shot.free_camera = *std::move(viewpoint);
  }
  return shot;
}

absl::Status CheckOverride(const v1::NodeOverride& change, const Record& node,
                           const Lookup& scene) {
  if (!change.material().empty()) {
    RETURN_IF_ERROR(scene.Require("material", {Kind::kMaterial, change.material()}).status());
    if (node.Find<Drawable>() == nullptr && !node.HasComponent("trail")) {
      return wire::FieldError(v1::REASON_MISSING_COMPONENT, "material",
                              "is set, but the node has no mesh, model, billboard, decal or trail");
    }
  }
  if (change.variant().empty()) return absl::OkStatus();
  for (const auto& part : node.parts) {
    if (part->component != nullptr && part->component->name() == "model") {
      return CheckVariant(*static_cast<const Drawable&>(*part).model, change.variant());
    }
  }
  return wire::FieldError(v1::REASON_MISSING_COMPONENT, "variant",
                          "is set, but the node has no model");
}

}  // namespace

glm::dmat4 Viewpoint::world_from_camera() const {
  return glm::translate(glm::dmat4(1), position) * glm::mat4_cast(rotation);
}

glm::dmat4 Viewpoint::clip_from_camera(image::Size size) const {
  if (lens.orthographic_height) {
    const glm::dvec2 half = lens.HalfExtentAt(0, size);
    return glm::ortho(-half.x, half.x, -half.y, half.y, lens.near, lens.far);
  }
  return glm::perspective(glm::radians(lens.fov_degrees),
                          static_cast<double>(size.width) / size.height, lens.near, lens.far);
}

absl::StatusOr<std::shared_ptr<const Shot>> CompileShot(const v1::Shot& shot, LimitField side_limit,
                                                        const Services& services) {
  absl::StatusOr<Shot> compiled = Compile(shot, side_limit, services);
  if (!compiled.ok()) return wire::InField("shot", compiled.status());
  return std::make_shared<const Shot>(*std::move(compiled));
}

absl::Status CheckShotAgainst(const Shot& shot, const Lookup& scene, assets::AssetCache& cache) {
  if (const NodeOrPart camera(shot.authored.camera()); !camera.node.empty())
    RETURN_IF_ERROR(
        scene.RequirePlace("shot.camera", {Kind::kNode, camera.node}, camera.part, "camera"));
  for (const auto& [id, change] : shot.authored.nodes()) {
    ASSIGN_OR_RETURN(const RecordRef node, scene.Require("shot.nodes", {Kind::kNode, id}));
    RETURN_IF_ERROR(wire::InField(fmt::format("shot.nodes[{}]", wire::Quoted(id)),
                                  CheckOverride(change, *node, scene)));
  }
  for (const auto& [id, patch] : shot.authored.materials()) {
    ASSIGN_OR_RETURN(const RecordRef material,
                     scene.Require("shot.materials", {Kind::kMaterial, id}));
    RETURN_IF_ERROR(wire::InField(fmt::format("shot.materials[{}]", wire::Quoted(id)),
                                  PatchedMaterial(*material, patch, cache).status()));
  }
  return absl::OkStatus();
}

absl::StatusOr<RecordRef> PatchedMaterial(const Record& material, const v1::Material& patch,
                                          assets::AssetCache& cache) {
  return BuildRecord(&material, {.patch = patch}, cache);
}

}  // namespace scenecast::scene
