// libyuv pads the picture and subsamples its colour. The matrix is ours, because libyuv's own RGB
// to YUV functions know only BT.601, and its general matrix function has too few bits.

#include "server/encode/yuv.h"

#include <cstring>

#include <libyuv/planar_functions.h>
#include <libyuv/scale_argb.h>

#include "image/widest_vectors.h"

namespace scenecast::encode {
namespace {

// One row of the matrix, in 65,536ths.
struct Weights {
  int32_t red;
  int32_t green;
  int32_t blue;
  int32_t offset;
};

constexpr Weights Fixed(double red, double blue, double sum, double range, int offset) {
  const auto fixed = [&](double weight) {
    return static_cast<int32_t>(weight * range / 255 * 65536);
  };
  // Green takes the rounding, so that grey stays exactly grey.
  return {fixed(red), fixed(sum) - fixed(red) - fixed(blue), fixed(blue), offset * 65536 + 32768};
}

constexpr double kRed = 0.2126;
constexpr double kBlue = 0.0722;
constexpr Weights kY = Fixed(kRed, kBlue, 1, 219, 16);
constexpr Weights kU = Fixed(-kRed / (1 - kBlue) / 2, 0.5, 0, 224, 128);
constexpr Weights kV = Fixed(0.5, -kBlue / (1 - kRed) / 2, 0, 224, 128);

SCENECAST_WIDEST_VECTORS
void ApplyToRow(Weights weights, const uint8_t* __restrict rgba, uint8_t* __restrict out,
                size_t width) {
  for (size_t x = 0; x < width; ++x) {
    int32_t pixel = 0;
    std::memcpy(&pixel, rgba + 4 * x, 4);
    out[x] =
        static_cast<uint8_t>((weights.red * (pixel & 0xff) + weights.green * ((pixel >> 8) & 0xff) +
                              weights.blue * ((pixel >> 16) & 0xff) + weights.offset) >>
                             16);
  }
}

void Apply(const Weights& weights, const uint8_t* rgba, image::Size size, uint8_t* plane,
           int stride) {
  for (size_t y = 0; y < size.height; ++y) {
    ApplyToRow(weights, rgba + y * size.width * 4, plane + y * stride, size.width);
  }
}

}  // namespace

void YuvConverter::Convert(const image::Bitmap& bitmap, const YuvPlanes& planes) {
  const image::Size size = PaddedSize(bitmap.size);
  const auto width = static_cast<int>(size.width);
  const auto height = static_cast<int>(size.height);
  const uint8_t* rgba = bitmap.rgba.data();
  if (size != bitmap.size) {
    const auto true_width = static_cast<int>(bitmap.size.width);
    const auto true_height = static_cast<int>(bitmap.size.height);
    const ptrdiff_t row = ptrdiff_t{width} * 4;
    padded_.resize(size.pixels() * 4);
    uint8_t* padded = padded_.data();
    libyuv::ARGBCopy(rgba, true_width * 4, padded, width * 4, true_width, true_height);
    if (width != true_width)
      libyuv::ARGBCopy(padded + row - 8, width * 4, padded + row - 4, width * 4, 1, true_height);
    if (height != true_height)
      std::memcpy(padded + row * true_height, padded + row * (true_height - 1), row);
    rgba = padded;
  }
  const image::Size half{size.width / 2, size.height / 2};
  half_.resize(half.pixels() * 4);
  libyuv::ARGBScale(rgba, width * 4, width, height, half_.data(), width * 2, width / 2, height / 2,
                    libyuv::kFilterBox);
  Apply(kY, rgba, size, planes.data[0], planes.stride[0]);
  Apply(kU, half_.data(), half, planes.data[1], planes.stride[1]);
  Apply(kV, half_.data(), half, planes.data[2], planes.stride[2]);
}

}  // namespace scenecast::encode
