#include "server/render/passes/cpu_compositor.h"

#include <libyuv/scale_argb.h>

#include "server/overlay/compositor.h"
#include "server/render/fxaa.h"

namespace scenecast::render {
namespace {

image::Bitmap Enlarged(const image::Bitmap& small, image::Size size) {
  image::Bitmap large{size, std::vector<uint8_t>(4 * size.pixels())};
  const glm::ivec2 from(small.size.width, small.size.height);
  const glm::ivec2 to(size.width, size.height);
  libyuv::ARGBScale(small.rgba.data(), 4 * from.x, from.x, from.y, large.rgba.data(), 4 * to.x,
                    to.x, to.y, libyuv::kFilterBilinear);
  return large;
}

// Each takes the nearest.
template <typename Pixel>
void Enlarge(std::vector<Pixel>& pixels, image::Size from, image::Size to) {
  if (pixels.empty()) return;
  std::vector<size_t> columns(to.width);
  for (size_t x = 0; x < to.width; ++x) columns[x] = (2 * x + 1) * from.width / to.width / 2;
  std::vector<Pixel> large(to.pixels());
  for (size_t y = 0; y < to.height; ++y) {
    const Pixel* row = &pixels[(2 * y + 1) * from.height / to.height / 2 * from.width];
    for (size_t x = 0; x < to.width; ++x) large[y * to.width + x] = row[columns[x]];
  }
  pixels = std::move(large);
}

}  // namespace

std::vector<ReadbackRing::Read> ReadsOf(const ViewImage& image, Readback& pixels) {
  const ViewTargets& targets = image.targets;
  std::vector reads = {ReadbackRing::Into(*targets.color, pixels.rgba)};
  if (targets.depth != nullptr) reads.push_back(ReadbackRing::Into(*targets.depth, pixels.depth));
  if (targets.identities != nullptr)
    reads.push_back(ReadbackRing::Into(*targets.identities, pixels.identities));
  return reads;
}

image::Bitmap FinishPane(const ViewImage& image, Readback& pixels, bool transparent,
                         overlay::Typesetter& typesetter,
                         const std::function<void(image::Bitmap&)>& draw_under_labels) {
  image::Bitmap color{image.targets.color->size, std::move(pixels.rgba)};
  if (transparent) {
    overlay::Straighten(color);
  } else if (image.stray_alpha) {
    for (size_t i = 3; i < color.rgba.size(); i += 4) color.rgba[i] = 255;
  }
  if (image.needs_fxaa) ApplyFxaa(color);
  if (const image::Size drawn = color.size; drawn != image.pane.size) {
    color = Enlarged(color, image.pane.size);
    Enlarge(pixels.depth, drawn, color.size);
    Enlarge(pixels.identities, drawn, color.size);
  }
  if (draw_under_labels) draw_under_labels(color);
  overlay::DrawPanels(image.labels, pixels.depth, typesetter, color);
  overlay::Cover(image.fade, color);
  return color;
}

}  // namespace scenecast::render
