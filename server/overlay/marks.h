// What a shot asks to have drawn over the scene, to show something about it.
#pragma once

#include "server/replica/replica.h"

namespace scenecast::overlay {

// The colour of the highlight of a node's part, or of what is nearest above it and has one. `part`
// may be empty. Alpha is 0 for none.
glm::vec4 HighlightOf(const scene::Replica& replica, const scene::Replica::Node& node,
                      const std::string& part);

// Tints each pixel that has a highlight, and draws a line around them.
// Equal colours have one address.
void DrawHighlights(std::span<const glm::vec4* const> pixels, image::Bitmap& picture);

// As lines, through whatever is in front of them.
void DrawColliders(const scene::Replica& replica, const scene::Viewpoint& viewpoint,
                   assets::AssetCache& cache, image::Bitmap& picture);

}  // namespace scenecast::overlay
