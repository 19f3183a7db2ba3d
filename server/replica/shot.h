// What one still or view shows of a scene, checked and compiled.
#pragma once

#include <optional>

#include <glm/gtc/quaternion.hpp>

#include "scenecast/v1/shot.pb.h"
#include "server/components/cameras/camera.h"
#include "server/components/drawables/panel.h"
#include "server/model/field_rules.h"
#include "server/replica/controller_settings.h"
#include "server/replica/overrides.h"

namespace scenecast::scene {

struct Lookup;
struct Services;

// A camera in the world.
struct Viewpoint {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  Camera lens;
  // As in Playback.
  uint64_t shake_since = 0;
  uint64_t fade_since = 0;

  glm::dmat4 world_from_camera() const;
  glm::dmat4 clip_from_camera(image::Size size) const;
  // Relative to the camera: what shows at a point of the picture, from (0, 0) at its top left to
  // (1, 1). Both leave out a lens's distortion.
  glm::dvec3 PointAt(const glm::dvec2& share, double depth, image::Size size) const;
};

// One camera's part of a picture.
struct Pane {
  // Its top left pixel.
  glm::uvec2 corner{0};
  image::Size size;
  // With neither, it has the scene's default camera.
  std::string camera;
  std::optional<Viewpoint> free_camera;
  // A hidden node's camera counts as missing, unless it is the scene's active one.
  bool shown_cameras_only = false;
};

// As in shot.proto.
struct Style {
  enum class Shading { kShaded, kWireframe, kXray };

  Shading shading = Shading::kShaded;
  bool edges = false;
  bool outlines = false;
  // Linear, with straight alpha.
  std::optional<glm::vec4> color;

  bool has_lines() const { return edges || outlines; }
};

struct Shot {
  v1::Shot authored;
  image::Size size;
  // Its own, and then its insets.
  std::vector<Pane> panes;
  std::optional<ControllerSettings> controller;
  // By name.
  std::map<std::string, Panel> overlays;
  Quality quality = Quality::kAsAsked;
  float pixel_ratio = 1;
  // Keeps what the material patches name.
  std::vector<assets::LoadedAsset> assets;
  std::vector<Reference> references;
  ShotOverrides overrides;
  bool has_highlights = false;
  // For every pane, beside its camera's.
  std::vector<Section> sections;
  Style style;
};

// `side_limit` bounds the width and the height. An error's field starts with "shot".
absl::StatusOr<std::shared_ptr<const Shot>> CompileShot(const v1::Shot& shot, LimitField side_limit,
                                                        const Services& services,
                                                        Origin origin = Origin::kScene);

// Checks that the scene has what the shot names.
absl::Status CheckShotAgainst(const Shot& shot, const Lookup& scene, assets::AssetCache& cache);

// Those of its first pane's camera, at its quality.
Post PostOf(const Shot& shot, const Lookup& scene);

}  // namespace scenecast::scene
