// Chooses the camera of a shot.
#pragma once

#include "server/scene/replica.h"

namespace scenecast::scene {

// The shot's own, else the scene's active one, else the first by ID, else automatic framing.
// `content` gives the bounds to frame, and is called only for that.
Viewpoint ChooseViewpoint(const Replica& replica, const Shot& shot,
                          const std::function<assets::Bounds()>& content);

// Looks at `bounds` from the front, above and the right, with clip planes that fit.
Viewpoint FrameBounds(const assets::Bounds& bounds, image::Size size);

}  // namespace scenecast::scene
