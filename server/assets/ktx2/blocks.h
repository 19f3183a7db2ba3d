// The blocks of 4 by 4 texels that ETC1S and UASTC divide a picture into.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "image/bitmap.h"

namespace scenecast::assets::ktx2 {

using Texel = std::array<uint8_t, 4>;
// In rows from the top.
using Block = std::array<Texel, 16>;

inline image::Size InBlocks(image::Size size) {
  return {(size.width + 3) / 4, (size.height + 3) / 4};
}

// Texels beyond the bitmap's edge are dropped.
inline void PutBlock(const Block& block, size_t column, size_t row, image::Bitmap& bitmap) {
  const size_t width = std::min<size_t>(4, bitmap.size.width - 4 * column);
  const size_t height = std::min<size_t>(4, bitmap.size.height - 4 * row);
  for (size_t y = 0; y < height; ++y) {
    std::memcpy(&bitmap.rgba[4 * ((4 * row + y) * bitmap.size.width + 4 * column)], &block[4 * y],
                width * sizeof(Texel));
  }
}

}  // namespace scenecast::assets::ktx2
