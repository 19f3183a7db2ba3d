// Outlines what a shot highlights, from each pixel's depth and slot plus 1.
#pragma once

#include "server/batch/items/batcher.h"

namespace scenecast::render {

void Highlight(const scene::Replica& replica, const batch::Batcher& batcher,
               const std::vector<glm::vec2>& pixels, image::Bitmap& picture);

}  // namespace scenecast::render
