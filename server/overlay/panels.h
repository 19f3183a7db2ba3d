// Where the labels and overlays of a scene go in a picture.
#pragma once

#include "server/replica/replica.h"

namespace scenecast::overlay {

struct PlacedPanel {
  // It keeps its node's record or its shot, so a frame can be finished after the scene has changed.
  std::shared_ptr<const scene::Panel> panel;
  // Its anchor, in pixels.
  glm::vec2 point{0};
  // Of all that it gives in pixels.
  float scale = 1;
  float opacity = 1;
  // Along the view axis, for a label.
  float depth = 0;
  // For an overlay: its node's ID, or its name in the shot.
  std::string name{};

  // It is hidden by a surface that is nearer than this, which one that it lies on is not. 0 for
  // never.
  float hidden_before() const { return panel->depth_test ? depth * 0.995F : 0; }
};

// Both are in the order that they are drawn in.
std::vector<PlacedPanel> LabelsOf(const scene::Replica& replica, const scene::Viewpoint& viewpoint,
                                  image::Size size, float pixel_ratio, bool notes);
std::vector<PlacedPanel> OverlaysOf(const scene::Replica& replica,
                                    const std::shared_ptr<const scene::Shot>& shot,
                                    uint32_t layer_mask, const std::string& viewer);

}  // namespace scenecast::overlay
