// The matrix is ours. libyuv's caps a coefficient at 2, which leaves pure blue 13 levels too dark.

#include "client-sdk/src/decode/rgb.h"

#include <algorithm>

#include <libyuv/scale.h>

namespace scenecast {
namespace {

// A weight, giving sixteenths of a level, for a value that has been shifted up by 7 bits. It keeps
// every product in 16 bits, which any processor's vectors multiply quickly.
constexpr int16_t Weight(double weight, double range) {
  return static_cast<int16_t>(weight * 255 / range * 8192);
}
inline int16_t Scale(int16_t value, int16_t weight) {
  return static_cast<int16_t>((value * weight) >> 16);
}
inline uint8_t Level(int sixteenths) {
  return static_cast<uint8_t>(
      std::clamp<int16_t>(static_cast<int16_t>(static_cast<int16_t>(sixteenths + 9) >> 4), 0, 255));
}

void ConvertRow(const uint8_t* __restrict ys, const uint8_t* __restrict us,
                const uint8_t* __restrict vs, uint8_t* __restrict rgba, size_t width) {
  for (size_t x = 0; x < width; ++x) {
    const int16_t y = Scale(static_cast<int16_t>((ys[x] - 16) * 128), Weight(1, 219));
    const auto u = static_cast<int16_t>((us[x] - 128) * 128);
    const auto v = static_cast<int16_t>((vs[x] - 128) * 128);
    rgba[4 * x] = Level(y + Scale(v, Weight(1.5748, 224)));
    rgba[4 * x + 1] = Level(y - Scale(u, Weight(0.1873, 224)) - Scale(v, Weight(0.4681, 224)));
    rgba[4 * x + 2] = Level(y + Scale(u, Weight(1.8556, 224)));
    rgba[4 * x + 3] = 255;
  }
}

}  // namespace

Image ImageOf(const YuvPlanes& planes, uint32_t width, uint32_t height) {
  Image image{width, height, std::vector<uint8_t>(size_t{width} * height * 4)};
  const auto half = static_cast<int>((width + 1) / 2);
  std::array<std::vector<uint8_t>, 2> chroma;
  for (size_t y = 0; y < height; ++y) {
    for (size_t i = 0; i < 2 && y % 2 == 0; ++i) {
      chroma[i].resize(size_t{width} + 1);
      libyuv::ScalePlane(planes.data[i + 1] + y / 2 * planes.stride[i + 1], half, half, 1,
                         chroma[i].data(), 2 * half, 2 * half, 1, libyuv::kFilterNone);
    }
    ConvertRow(planes.data[0] + y * planes.stride[0], chroma[0].data(), chroma[1].data(),
               &image.rgba[y * width * 4], width);
  }
  return image;
}

}  // namespace scenecast
