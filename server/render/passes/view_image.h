// One camera's picture on the device, and what is still to be done to it.
#pragma once

#include "server/overlay/panels.h"
#include "server/render/passes/frame_cache.h"

namespace scenecast::render {

struct ViewImage {
  // They may have fewer pixels than the pane that they are for.
  ViewTargets targets;
  scene::Pane pane;
  // In this order.
  bool needs_fxaa = false;
  std::vector<overlay::PlacedPanel> labels;
  // Linear, with straight alpha.
  glm::vec4 fade{0};
  // Effects may have left anything in its alpha.
  bool stray_alpha = false;
};

}  // namespace scenecast::render
