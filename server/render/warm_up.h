// Draws a frame that nobody sees.
#pragma once

#include "server/render/renderer.h"

namespace scenecast::render {

// It proves that the device draws, and has the driver do its first-time work.
absl::Status WarmUp(Renderer& renderer);

}  // namespace scenecast::render
