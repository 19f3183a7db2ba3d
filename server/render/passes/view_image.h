// One camera's picture on the device, and what is still to be done to it.
#pragma once

#include "server/overlay/panels.h"
#include "server/render/lens_map.h"
#include "server/render/passes/frame_cache.h"

namespace scenecast::render {

struct ViewImage {
  // They may have fewer pixels than the pane that they are for.
  ViewTargets targets;
  scene::Pane pane;
  scene::Viewpoint viewpoint;
  // In this order.
  bool needs_fxaa = false;
  std::vector<overlay::PlacedPanel> labels;
  // Linear, with straight alpha.
  glm::vec4 fade{0};
  // Effects may have left anything in its alpha.
  bool stray_alpha = false;
};

struct CameraImage {
  scene::Pane pane;
  // Null unless the camera has intrinsics. Without it there is one face.
  std::shared_ptr<const LensMap> lens;
  std::vector<ViewImage> faces;
};

}  // namespace scenecast::render
