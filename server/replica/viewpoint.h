// Chooses the camera of a picture, and says how it shakes and fades.
#pragma once

#include "server/replica/replica.h"

namespace scenecast::scene {

// The pane's own, else the scene's active one, else the first by ID, else automatic framing.
// `content` gives the bounds to frame, and is called only for that.
Viewpoint ChooseViewpoint(const Replica& replica, const Pane& pane,
                          const std::function<assets::Bounds()>& content);

// Looks at `bounds` from the front, above and the right, with clip planes that fit.
Viewpoint FrameBounds(const assets::Bounds& bounds, image::Size size);

Viewpoint Shaken(Viewpoint viewpoint, uint64_t tick);
// The linear colour that covers its picture, and how much.
glm::vec4 FadeAt(const Viewpoint& viewpoint, uint64_t tick);
bool ShakesOrFadesAfter(const Viewpoint& viewpoint, uint64_t tick);

}  // namespace scenecast::scene
