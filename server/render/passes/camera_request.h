// What is asked of one camera in a frame, and what drawing it came to.
#pragma once

#include "server/render/passes/frame_cache.h"
#include "server/render/passes/post_processor.h"
#include "server/render/redraw_costs.h"

namespace scenecast::render {

// What a view's picture from one camera leaves to its next, for each face of its lens.
struct FaceState {
  History history;
  std::shared_ptr<CachedFrame> cached;
};
using CameraState = std::array<FaceState, 6>;
struct SensorRequest {
  // As in PassOptions.
  float least_opacity = 0;
  bool normals = false;
};
struct CameraRequest {
  scene::Viewpoint viewpoint;
  scene::Pane pane;
  bool transparent = false;
  // For highlights.
  bool identities = false;
  std::optional<SensorRequest> sensor{};
  // Null for a still.
  CameraState* state = nullptr;
  // A view may draw only what has changed.
  bool caches = false;
  // Null to draw as little as that allows.
  RedrawCosts* costs = nullptr;
  // It is a still at high quality, in which a panorama casts shadows.
  bool traced = false;
  scene::Style style{};
  bool notes = false;
};
// Of all that it has drawn.
struct DrawStats {
  // A later tick would change it.
  bool moving = false;
  bool coarse = false;
  bool thinned = false;
  bool reduced = false;
  // It took passes that a quick frame leaves out.
  bool refined = false;
  // Some of it comes from earlier frames.
  bool unsettled = false;
  // Set if some of it did not have to be drawn.
  std::optional<RedrawCosts::Work> partial;
  // Of the cameras that were asked for.
  size_t draws = 0;
  size_t items = 0;
  uint64_t simplifiable = 0;
  double dropped_share = 0;
  uint32_t dropped_lights = 0;
};

// For one face of a camera's lens, with that face's viewpoint and size.
struct FaceRequest : CameraRequest {
  // The default light follows the camera's own.
  glm::dquat camera_rotation{1, 0, 0, 0};
  float oversampling = 1;
  // Both are null unless it is for a view.
  History* history = nullptr;
  std::shared_ptr<CachedFrame>* cached = nullptr;
};

}  // namespace scenecast::render
