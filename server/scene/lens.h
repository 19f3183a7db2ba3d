// The camera component.
#pragma once

#include "server/scene/record.h"

namespace scenecast::v1 {
class Camera;
}

namespace scenecast::scene {

struct Lens : Part {
  // Vertical.
  double fov_degrees = 50;
  double near = 0.1;
  double far = 1000;
};

absl::StatusOr<Lens> CompileLens(const v1::Camera& camera);

}  // namespace scenecast::scene
