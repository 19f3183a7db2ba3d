// Chooses the camera of a picture, and says how it shakes and fades.
#pragma once

#include "server/replica/framing.h"
#include "server/replica/replica.h"

namespace scenecast::scene {

// The pane's own, else the scene's active one, else the first by ID, else automatic framing.
Viewpoint ChooseViewpoint(const Replica& replica, const Pane& pane, const Content& content);

Viewpoint Shaken(Viewpoint viewpoint, uint64_t tick);
// The linear colour that covers its picture, and how much.
glm::vec4 FadeAt(const Viewpoint& viewpoint, uint64_t tick);
bool ShakesOrFadesAfter(const Viewpoint& viewpoint, uint64_t tick);

}  // namespace scenecast::scene
