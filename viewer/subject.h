// What the viewer circles when it takes over a camera.
#pragma once

#include <scenecast/frame.h>

namespace scenecast::viewer {

// The depth in the middle of a still, or else the median of all that was hit.
std::optional<double> SubjectDepth(const Still& still);

}  // namespace scenecast::viewer
