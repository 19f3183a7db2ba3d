// SDL's events as the protocol's input.
#pragma once

#include "viewer/window.h"

namespace scenecast::viewer {

// Nothing for an event that is none. A pointer has no frame yet.
std::optional<Input> InputOf(const SDL_Event& event, const Placement& placement,
                             const glm::dvec2& window_points);

}  // namespace scenecast::viewer
