// What a shot asks to have drawn over the scene, to show something about it.
#pragma once

#include "server/replica/replica.h"

namespace scenecast::overlay {

// The colour of the highlight of the node or its nearest ancestor that has one. Null for none.
const v1::Color* HighlightOf(const scene::Shot& shot, const scene::Replica::Node& node);

// Tints each pixel that has a highlight, and draws a line around them.
void DrawHighlights(std::span<const v1::Color* const> pixels, image::Bitmap& picture);

// As lines, through whatever is in front of them.
void DrawColliders(const scene::Replica& replica, const scene::Viewpoint& viewpoint,
                   assets::AssetCache& cache, image::Bitmap& picture);

}  // namespace scenecast::overlay
