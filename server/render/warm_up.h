// Draws a frame that nobody sees.
#pragma once

#include "server/render/renderer.h"

namespace scenecast::render {

// The first frame with a shadow that Filament draws differs by a few pixels from all later ones, so
// without this a picture would depend on what came before it. It also proves that the device draws.
absl::Status WarmUp(Renderer& renderer);

}  // namespace scenecast::render
