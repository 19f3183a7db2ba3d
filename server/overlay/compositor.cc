#include "server/overlay/compositor.h"

#include "server/overlay/panel_rasterizer.h"
#include "server/overlay/pixel_blending.h"

namespace scenecast::overlay {

std::vector<Button> DrawPanels(std::span<const PlacedPanel> panels, std::span<const float> depth,
                               Typesetter& typesetter, image::Bitmap& picture) {
  auto work =
      static_cast<int64_t>(std::min<size_t>(64 * picture.size.pixels(), 1 << 29) + (64 << 20));
  std::vector<Button> buttons;
  for (const PlacedPanel& placed : panels) {
    if (work <= 0 || placed.opacity <= 0) continue;
    const PanelRasterizer rasterizer(placed, picture.size, typesetter);
    work -= rasterizer.Draw(picture, {0, 0}, depth);
    if (const std::optional<Button> button = rasterizer.AsButton()) buttons.push_back(*button);
  }
  return buttons;
}

void CoverPixel(const glm::vec4& color, uint8_t* rgba) { Blend(Premultiplied(color), rgba); }

void Cover(const glm::vec4& color, image::Bitmap& picture) {
  if (color.a == 0) return;
  // What each level of an opaque pixel becomes.
  std::array<std::array<uint8_t, 4>, 256> covered{};
  for (size_t level = 0; level < covered.size(); ++level) {
    covered[level].fill(level);
    covered[level][3] = 255;
    Blend(Premultiplied(color), covered[level].data());
  }
  for (size_t i = 0; i < picture.rgba.size(); i += 4) {
    uint8_t* pixel = &picture.rgba[i];
    for (int channel = 0; channel < 3 && pixel[3] == 255; ++channel)
      pixel[channel] = covered[pixel[channel]][channel];
    if (pixel[3] < 255) Blend(Premultiplied(color), pixel);
  }
}

void Straighten(image::Bitmap& picture) {
  for (size_t i = 0; i < picture.rgba.size(); i += 4) {
    if (picture.rgba[i + 3] == 255) continue;
    glm::vec4 color = Read(&picture.rgba[i]);
    color.a = std::max({color.r, color.g, color.b, color.a});
    Write(color, &picture.rgba[i]);
  }
}

}  // namespace scenecast::overlay
