#include "server/replica/shot.h"

#include <glm/gtc/matrix_transform.hpp>

#include "server/components/drawables/drawable.h"
#include "server/components/drawables/part_checks.h"
#include "server/components/node/placement.h"
#include "server/components/record_builder.h"
#include "server/components/settings/settings.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"
#include "server/scene/scene.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

constexpr int kMostInsets = 8;

absl::StatusOr<Viewpoint> CompileFreeCamera(const v1::FreeCamera& camera,
                                            assets::AssetCache& cache) {
  v1::Node node;
  *node.mutable_position() = camera.position();
  if (camera.has_rotation()) *node.mutable_rotation() = camera.rotation();
  if (camera.has_look_at()) *node.mutable_look_at() = camera.look_at();
  if (camera.has_up()) *node.mutable_up() = camera.up();
  if (camera.has_basis()) *node.mutable_basis() = camera.basis();
  ASSIGN_OR_RETURN(const RecordRef record, BuildRecord(nullptr, {.patch = node}, cache));
  absl::StatusOr<Camera> lens = CompileCamera(camera.lens(), cache);
  if (!lens.ok()) return wire::InField("lens", lens.status());
  const sim::Pose pose = record->core<Placement>().pose();
  const bool aimed = camera.has_look_at() || camera.has_basis();
  return Viewpoint{pose.position, aimed ? pose.rotation : pose.rotation * lens->node_from_camera,
                   *std::move(lens)};
}

// Of a Shot or an Inset.
template <typename Message>
absl::StatusOr<Pane> CompilePane(const Message& message, image::Size whole,
                                 assets::AssetCache& cache) {
  Pane pane{.size = whole, .camera = message.camera()};
  if (const v1::Area& area = message.area(); message.has_area()) {
    if (uint64_t{area.x()} + area.width() > whole.width ||
        uint64_t{area.y()} + area.height() > whole.height) {
      return wire::FieldError(v1::REASON_OUT_OF_RANGE, "area",
                              fmt::format("reaches outside the picture; it must lie within {}x{}",
                                          whole.width, whole.height));
    }
    pane.corner = {area.x(), area.y()};
    pane.size = {area.width(), area.height()};
  }
  if (!message.has_free_camera()) return pane;
  absl::StatusOr<Viewpoint> viewpoint = CompileFreeCamera(message.free_camera(), cache);
  if (!viewpoint.ok()) return wire::InField("free_camera", viewpoint.status());
  pane.free_camera = *std::move(viewpoint);
  return pane;
}

// Empty if that is none of the scene's.
std::string CameraOf(const Pane& pane, const Lookup& scene) {
  if (pane.free_camera || !pane.camera.empty()) return pane.camera;
  std::string first = scene.find(Key{})->core<Settings>().active_camera;
  for (const Key& key : first.empty() ? scene.keys() : std::vector<Key>()) {
    if (key.kind != Kind::kNode || (!first.empty() && key.id > first)) continue;
    if (const RecordRef node = scene.find(key);
        node != nullptr && node->Find<Camera>() != nullptr && !node->HasComponent("seat"))
      first = key.id;
  }
  return first;
}

absl::Status CheckController(const ControllerSettings& controller, const Pane& pane,
                             const Lookup& scene) {
  if (controller.node.empty() && !controller.target) return absl::OkStatus();
  const std::string camera = CameraOf(pane, scene);
  if (!controller.node.empty()) {
    if (controller.node != camera)
      return scene.Require("node", {Kind::kNode, controller.node}).status();
    return wire::FieldError(v1::REASON_INVALID_VALUE, "node",
                            "is the shot's camera; a camera cannot follow itself");
  }
  std::optional<glm::dvec3> eye;
  if (pane.free_camera) eye = pane.free_camera->position;
  if (const RecordRef node = scene.find({Kind::kNode, camera});
      node != nullptr && node->core<Placement>().parent().empty())
    eye = node->core<Placement>().position;
  if (controller.target != eye) return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE, "target",
                          "is where the camera is; it must be some other point");
}

absl::Status AddController(Shot& shot) {
  ASSIGN_OR_RETURN(shot.controller, CompileController(shot.authored.controller()));
  return absl::OkStatus();
}

absl::Status AddInsetsAndOverlays(Shot& shot, const Services& services) {
  RETURN_IF_ERROR(AtMost(kMostInsets, "insets", shot.authored.insets_size()));
  for (const v1::Inset& inset : shot.authored.insets()) {
    absl::StatusOr<Pane> pane =
        inset.has_area() ? CompilePane(inset, shot.size, services.assets) : Required("area");
    if (!pane.ok())
      return wire::InField(fmt::format("insets[{}]", shot.panes.size() - 1), pane.status());
    shot.panes.push_back(*std::move(pane));
  }
  RETURN_IF_ERROR(CheckLimit(services.limits, &Limits::max_overlays, shot.authored.overlays_size(),
                             "overlays in the shot"));
  for (const auto& entry : shot.authored.overlays()) {
    absl::StatusOr<Panel> panel = CompileOverlay(entry.second, services.assets);
    if (!panel.ok())
      return wire::InField(fmt::format("overlays[{}]", wire::Quoted(entry.first)), panel.status());
    shot.overlays[entry.first] = *std::move(panel);
  }
  return absl::OkStatus();
}

absl::Status AddOverrides(Shot& shot, const Limits& limits) {
  const v1::Shot& authored = shot.authored;
  RETURN_IF_ERROR(
      CheckLimit(limits, &Limits::max_part_rules, authored.parts_size(), "entries of parts"));
  size_t patches = authored.materials_size();
  for (const auto& entry : authored.nodes()) {
    patches += entry.second.materials_size();
    shot.has_highlights |= entry.second.has_highlight();
  }
  for (const v1::PartRule& rule : authored.parts())
    shot.has_highlights |= rule.apply().has_highlight();
  RETURN_IF_ERROR(CheckLimit(limits, &Limits::max_shot_materials, patches, "material patches"));
  ASSIGN_OR_RETURN(shot.overrides, CompileOverrides(authored));
  return absl::OkStatus();
}

Style StyleOf(const v1::Style& message) {
  Style style{static_cast<Style::Shading>(std::max<int>(message.shading(), 1) - 1), message.edges(),
              message.outlines()};
  if (message.has_color()) style.color = ToLinear(message.color());
  return style;
}

absl::StatusOr<Shot> Compile(const v1::Shot& given, LimitField side_limit, const Services& services,
                             Origin origin) {
  RETURN_IF_ERROR(CheckFields(given));
  RETURN_IF_ERROR(CheckLimit(services.limits, side_limit, std::max(given.width(), given.height()),
                             "pixels along a side"));
  RETURN_IF_ERROR(CheckLimit(services.limits, &Limits::max_shot_materials, given.materials_size(),
                             "material patches"));
  Dependencies dependencies;
  RETURN_IF_ERROR(CollectDependencies(given, services.assets, dependencies, origin));
  v1::Shot authored = given;
  if (!dependencies.converted.empty()) AddConversions(dependencies, authored);
  Shot shot{.authored = authored,
            .size = {authored.width(), authored.height()},
            .quality = static_cast<Quality>(authored.quality()),
            .pixel_ratio = authored.has_pixel_ratio() ? authored.pixel_ratio() : 1,
            .assets = std::move(dependencies.assets),
            .references = std::move(dependencies.references)};
  ASSIGN_OR_RETURN(shot.panes.emplace_back(), CompilePane(authored, shot.size, services.assets));
  if (authored.has_controller()) RETURN_IF_ERROR(wire::InField("controller", AddController(shot)));
  RETURN_IF_ERROR(AddInsetsAndOverlays(shot, services));
  RETURN_IF_ERROR(AddOverrides(shot, services.limits));
  ASSIGN_OR_RETURN(shot.sections, SectionsOf(authored));
  shot.style = StyleOf(authored.style());
  for (Pane& pane : shot.panes) pane.shown_cameras_only = authored.as_visitor();
  return shot;
}

absl::Status CheckOverridesOf(const v1::Shot& shot, const OverrideChecker& checker) {
  const bool strict = !shot.ignore_missing();
  const auto unless_missing = [&](const absl::Status& status) {
    const bool missing =
        absl::IsNotFound(status) ||
        (!status.ok() && wire::ToError(status).reason() == v1::REASON_MISSING_COMPONENT);
    return strict || !missing ? status : absl::OkStatus();
  };
  for (const auto& [key, change] : shot.nodes()) {
    if (strict || checker.Exists(key))
      RETURN_IF_ERROR(unless_missing(checker.CheckEntry(key, change)));
  }
  for (int i = 0; strict && i < shot.parts_size(); ++i)
    RETURN_IF_ERROR(checker.CheckRule(i, shot.parts(i)));
  for (const auto& [id, patch] : shot.materials())
    RETURN_IF_ERROR(unless_missing(checker.CheckMaterial(id, patch)));
  return absl::OkStatus();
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
  const glm::dvec2 pixels(size.width, size.height);
  glm::dmat4 clip = glm::perspective(glm::radians(lens.fov_degrees),
                                     pixels.x / pixels.y * lens.pixel_aspect, lens.near, lens.far);
  glm::dvec2 shift = lens.shift / pixels;
  if (const std::optional<wire::LensModel>& model = lens.intrinsics) {
    clip[0].x = 2 * model->focal_length.x / model->size.x;
    clip[1].y = 2 * model->focal_length.y / model->size.y;
    shift = model->principal_point / model->size - 0.5;
  }
  clip[2] += glm::dvec4(shift * glm::dvec2(-2, 2), 0, 0);
  return clip;
}

glm::dvec3 Viewpoint::PointAt(const glm::dvec2& share, double depth, image::Size size) const {
  const std::optional<wire::LensModel>& model = lens.intrinsics;
  const glm::dvec2 across =
      model ? (share * model->size - model->principal_point) / model->focal_length * depth
            : lens.HalfExtentAt(depth, size) * (share - 0.5) * 2.0;
  return rotation * glm::dvec3(across.x, -across.y, -depth);
}

absl::StatusOr<std::shared_ptr<const Shot>> CompileShot(const v1::Shot& shot, LimitField side_limit,
                                                        const Services& services, Origin origin) {
  absl::StatusOr<Shot> compiled = Compile(shot, side_limit, services, origin);
  if (!compiled.ok()) return wire::InField("shot", compiled.status());
  return std::make_shared<const Shot>(*std::move(compiled));
}

absl::Status CheckShotAgainst(const Shot& shot, const Lookup& scene, assets::AssetCache& cache) {
  for (size_t i = 0; i < shot.panes.size(); ++i) {
    const NodeOrPart camera(shot.panes[i].camera);
    if (camera.node.empty()) continue;
    RETURN_IF_ERROR(
        RequirePlace(scene, i == 0 ? "shot.camera" : fmt::format("shot.insets[{}].camera", i - 1),
                     {Kind::kNode, camera.node}, camera.part, "camera"));
  }
  if (shot.controller)
    RETURN_IF_ERROR(wire::InField("shot.controller",
                                  CheckController(*shot.controller, shot.panes.front(), scene)));
  for (const Reference& reference : shot.references) {
    RETURN_IF_ERROR(RequirePlace(scene, "shot." + reference.path, reference.target, reference.part,
                                 RuleOf(reference.field).needs()));
  }
  return wire::InField("shot",
                       CheckOverridesOf(shot.authored, {scene, cache, shot.authored.as_visitor()}));
}

Post PostOf(const Shot& shot, const Lookup& scene) {
  const Pane& pane = shot.panes.front();
  if (pane.free_camera) return AtQuality(pane.free_camera->lens.post.get(), shot.quality);
  const RecordRef node = scene.find({Kind::kNode, CameraOf(pane, scene)});
  const Camera* lens = node == nullptr ? nullptr : node->Find<Camera>();
  return AtQuality(lens == nullptr ? nullptr : lens->post.get(), shot.quality);
}

}  // namespace scenecast::scene
