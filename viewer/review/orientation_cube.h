// A cube that shows which way the camera faces.
#pragma once

#include <scenecast/scenecast.h>

namespace scenecast::viewer {

// While the Gui draws, at its cursor. Returns the side that was clicked.
std::optional<Side> DrawOrientationCube(const FrameInfo& frame, float size);

}  // namespace scenecast::viewer
