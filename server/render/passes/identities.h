// Uses of the identity pass, which has each pixel's depth, and its slot plus 1.
#pragma once

#include "server/batch/items/batcher.h"
#include "server/render/picture.h"

namespace scenecast::render {

// Splits it, and turns its slots into places in a table of the nodes that show.
void ReadIdentities(const std::vector<glm::vec2>& pixels, const batch::Batcher& batcher, bool parts,
                    Picture& picture);

void Highlight(const scene::Replica& replica, const batch::Batcher& batcher,
               const std::vector<glm::vec2>& pixels, image::Bitmap& picture);

}  // namespace scenecast::render
