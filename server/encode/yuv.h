// RGB to 4:2:0 YUV, in BT.709's matrix and limited range.
#pragma once

#include <array>
#include <vector>

#include "image/bitmap.h"

namespace scenecast::encode {

// Y, U and V.
struct YuvPlanes {
  std::array<uint8_t*, 3> data;
  std::array<int, 3> stride;
};

// 4:2:0 needs even sides.
inline image::Size PaddedSize(image::Size size) {
  return {size.width + size.width % 2, size.height + size.height % 2};
}

// Keeps its buffers from frame to frame.
class YuvConverter {
 public:
  // Fills planes of the padded size. Padding repeats the last row and column.
  void Convert(const image::Bitmap& bitmap, const YuvPlanes& planes);

 private:
  std::vector<uint8_t> padded_;
  std::vector<uint8_t> half_;
};

}  // namespace scenecast::encode
