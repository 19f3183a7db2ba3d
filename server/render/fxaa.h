// Fast approximate anti-aliasing, on the processor. A shader would take all its samples at every
// pixel of a software rasteriser, and this takes them only at edges.
#pragma once

#include "image/bitmap.h"

namespace scenecast::render {

// In BT.709's weights, from 0 to 255.
void LumaOf(const uint8_t* rgba, size_t pixels, uint8_t* luma);

void ApplyFxaa(image::Bitmap& picture);

}  // namespace scenecast::render
