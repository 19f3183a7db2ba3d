// The camera component.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "server/components/cameras/fog.h"
#include "server/components/cameras/post.h"
#include "server/components/cameras/section.h"
#include "server/model/record.h"
#include "wire/lens/lens_model.h"

namespace scenecast::v1 {
class Camera;
}

namespace scenecast::scene {

// These two are as in camera.proto.
struct Shake {
  double radians = 0;
  double metres = 0;
  double frequency = 0;
  double seconds = HUGE_VAL;
};

struct Fade {
  glm::vec3 color{0};
  float from = 0;
  float to = 1;
  double seconds = 0;
};

struct Camera : Component {
  // Vertical.
  double fov_degrees = 50;
  // In its place.
  std::optional<double> orthographic_height;
  // In place of both. `fov_degrees` is then about right for it.
  std::optional<wire::LensModel> intrinsics;
  // These two are for the pictures that a LensMap draws such a lens from: a pixel's width over its
  // height, and how far right and down of the middle the axis is, in pixels. That is under one.
  double pixel_aspect = 1;
  glm::dvec2 shift{0};
  // From OpenGL's axes of a camera.
  glm::dquat node_from_camera{1, 0, 0, 0};
  double near = 0.1;
  double far = 1000;
  bool fit = false;
  std::optional<Fog> fog;
  uint32_t layer_mask = UINT32_MAX;
  std::vector<Section> sections;
  // Null for none.
  std::shared_ptr<const Post> post;
  std::optional<Shake> shake;
  std::optional<Fade> fade;
  // What it was compiled from, for frames to report. Null for automatic framing.
  std::shared_ptr<const v1::Camera> written;

  // Half the width and height of what it sees at a depth.
  glm::dvec2 HalfExtentAt(double depth, image::Size size) const;

  Footprint footprint() const override { return {.camera = true}; }
};

absl::StatusOr<Camera> CompileCamera(const v1::Camera& camera, assets::AssetCache& cache);
Camera CameraOfModel(const assets::ModelCamera& camera);
glm::dquat NodeFromCamera(const v1::Camera& camera);

}  // namespace scenecast::scene
