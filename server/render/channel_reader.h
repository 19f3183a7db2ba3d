// Turns what a sensor's identity pass drew into a picture's channels.
#pragma once

#include "server/batch/items/batcher.h"
#include "server/render/lens_map.h"
#include "server/render/picture.h"

namespace scenecast::render {

struct PaneSurfaces {
  const scene::Pane& pane;
  // Null unless its camera has intrinsics.
  const LensMap* lens = nullptr;
  SurfaceImage image;
};

// For a picture that has its size and its viewpoints. With flow, it needs `earlier` or else a
// `flow_origin` of its own, from which nothing has moved.
void ReadChannels(std::span<const PaneSurfaces> panes, const batch::Batcher& batcher,
                  const v1::Channels& channels, const FlowOrigin* earlier, Picture& picture);

// From the third number that identityOf in tables.glsl gives.
glm::vec3 NormalOfCode(float code);

}  // namespace scenecast::render
