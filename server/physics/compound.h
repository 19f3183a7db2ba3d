// Makes one body of several colliders.
#pragma once

#include "server/physics/settings.h"

namespace scenecast::physics {

// The parts are convex, of equal density, and all in one frame. It returns the body's own frame in
// that one, at their centre of mass and along their principal axes. The settings get the parts in
// the body's frame, a box around them as their shape, and the layers and masks of them all.
Frame MakeCompound(std::vector<Part> parts, Settings& settings);

}  // namespace scenecast::physics
