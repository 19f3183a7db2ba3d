#include "server/render/picture_metrics.h"

#include "server/render/fxaa.h"

namespace scenecast::render {

double MeanSquaredError(const image::Bitmap& a, const image::Bitmap& b) {
  const size_t row = size_t{4} * a.size.width;
  uint64_t sum = 0;
  for (size_t first = 0; first < a.rgba.size(); first += row) {
    // Alpha is the same in both.
    uint32_t of_row = 0;
    for (size_t i = first; i < first + row; ++i)
      of_row += (a.rgba[i] - b.rgba[i]) * (a.rgba[i] - b.rgba[i]);
    sum += of_row;
  }
  return static_cast<double>(sum) / (3 * static_cast<double>(a.size.pixels()));
}

double SpatialActivity(const Picture& picture) {
  // A prime, so that it falls on no pattern of the picture's.
  constexpr size_t kStride = 7;
  const image::Size size = picture.color.size;
  const size_t width = size.width;
  std::vector<uint8_t> luma(2 * width);
  uint64_t sum = 0;
  size_t samples = 0;
  for (size_t y = 0; y + 1 < size.height; y += kStride, samples += width) {
    for (size_t i = 0; i < 2; ++i) {
      if (picture.nv12.empty()) {
        LumaOf(&picture.color.rgba[4 * (y + i) * width], width, &luma[i * width]);
      } else {
        std::copy_n(&picture.nv12[(y + i) * (width + width % 2)], width, &luma[i * width]);
      }
    }
    uint32_t of_row = 0;
    for (size_t x = 0; x + 1 < width; ++x) {
      const int across = luma[x + 1] - luma[x];
      const int down = luma[width + x] - luma[x];
      of_row += across * across + down * down;
    }
    sum += of_row;
  }
  const double range = picture.nv12.empty() ? 1 : 255.0 / 219;
  return range * range * static_cast<double>(sum) /
         static_cast<double>(std::max<size_t>(samples, 1));
}

}  // namespace scenecast::render
