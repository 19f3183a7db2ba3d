#include "server/overlay/panel_rasterizer.h"

#include "server/overlay/pixel_blending.h"

namespace scenecast::overlay {
namespace {

using Box = PanelRasterizer::Box;

glm::vec2 SizeOf(const image::Bitmap& bitmap) { return {bitmap.size.width, bitmap.size.height}; }

glm::vec4 Bilinear(const image::Bitmap& image, const glm::vec2& place) {
  const glm::ivec2 low = glm::floor(place - 0.5F);
  const glm::vec2 share = place - 0.5F - glm::vec2(low);
  const auto at = [&](int x, int y) {
    const glm::ivec2 texel = glm::clamp(low + glm::ivec2(x, y), glm::ivec2(0),
                                        glm::ivec2(image.size.width, image.size.height) - 1);
    return Premultiplied(
        Read(&image.rgba[4 * (static_cast<size_t>(texel.y) * image.size.width + texel.x)]));
  };
  return glm::mix(glm::mix(at(0, 0), at(1, 0), share.x), glm::mix(at(0, 1), at(1, 1), share.x),
                  share.y);
}

// One call of PanelRasterizer::Draw.
struct PanelDrawing {
  // `color_at` takes a pixel of the box.
  template <typename ColorAt>
  void Paint(const Box& box, const ColorAt& color_at) {
    const Box shown{glm::max(box.low, origin),
                    glm::min(box.high, origin + glm::ivec2(SizeOf(canvas)))};
    work += int64_t{shown.size().x} * shown.size().y;
    for (int y = shown.low.y; y < shown.high.y; ++y) {
      for (int x = shown.low.x; x < shown.high.x; ++x) {
        const size_t pixel = static_cast<size_t>(y - origin.y) * canvas.size.width + x - origin.x;
        if (!depth.empty() && depth[pixel] > 0 && depth[pixel] < placed.hidden_before()) continue;
        Blend(color_at(glm::ivec2(x, y) - box.low) * placed.opacity, &canvas.rgba[4 * pixel]);
      }
    }
  }

  void DrawBackground(const Box& box) {
    const glm::vec2 half = glm::vec2(box.size()) / 2.0F;
    const float radius = std::min({panel.corner_radius * placed.scale, half.x, half.y});
    const glm::vec4 color = Premultiplied(panel.background);
    Paint(box, [&](const glm::vec2& pixel) {
      const glm::vec2 beyond = glm::abs(pixel + 0.5F - half) - half + radius;
      return beyond.x > 0 && beyond.y > 0
                 ? color * std::clamp(radius + 0.5F - glm::length(beyond), 0.0F, 1.0F)
                 : color;
    });
  }

  void DrawImage(const Box& box) {
    const image::Bitmap& image = panel.image->bitmap;
    const glm::vec2 step = SizeOf(image) / glm::vec2(glm::max(box.size(), 1));
    const glm::ivec2 taps = glm::clamp(glm::ceil(step / 2.0F), 1.0F, 4.0F);
    Paint(box, [&](const glm::vec2& pixel) {
      glm::vec4 sum(0);
      for (int i = 0; i < taps.x * taps.y; ++i) {
        const glm::ivec2 tap(i % taps.x, i / taps.x);
        sum += Bilinear(image, (pixel + (glm::vec2(tap) + 0.5F) / glm::vec2(taps)) * step);
      }
      return sum / static_cast<float>(taps.x * taps.y);
    });
  }

  void DrawText(const TextMask& text, const Box& box) {
    work += std::ssize(text.letters);
    const glm::vec4 letters = Premultiplied(panel.text.color) / 255.0F;
    const glm::vec4 outline = Premultiplied(panel.text.outline_color) / 255.0F;
    Paint(box, [&](const glm::ivec2& pixel) {
      const size_t i = static_cast<size_t>(pixel.y) * text.size.x + pixel.x;
      return Over(letters * static_cast<float>(text.letters[i]),
                  outline * static_cast<float>(text.outline.empty() ? 0 : text.outline[i]));
    });
  }

  const PlacedPanel& placed;
  image::Bitmap& canvas;
  glm::ivec2 origin;
  std::span<const float> depth;
  const scene::Panel& panel = *placed.panel;
  int64_t work = 0;
};

}  // namespace

PanelRasterizer::PanelRasterizer(const PlacedPanel& placed, image::Size picture,
                                 Typesetter& typesetter)
    : placed_(placed), picture_(picture.width, picture.height) {
  const scene::Panel& panel = *placed.panel;
  if (!panel.text.content.empty()) text_ = typesetter.Set(panel.text, placed.scale);
  const float padding = panel.padding * placed.scale;
  glm::vec2 content = text_ == nullptr ? glm::vec2(0) : text_->extent;
  if (panel.image != nullptr)
    content = glm::max(content, SizeOf(panel.image->bitmap) * placed.scale);
  const glm::vec2 size =
      glm::round((panel.size ? *panel.size * placed.scale : content + 2 * padding) +
                 panel.stretch * glm::vec2(picture_));
  const glm::vec2 corner =
      glm::round(placed.point + panel.offset * placed.scale - panel.pivot * size);
  // Relative to the corner, so that it looks the same wherever it is.
  const auto box = [&](const glm::vec2& low, const glm::vec2& high) {
    return Box{glm::clamp(corner + glm::floor(low + 0.5F), -1e8F, 1e8F),
               glm::clamp(corner + glm::floor(high + 0.5F), -1e8F, 1e8F)};
  };
  box_ = text_box_ = box(glm::vec2(0), size);
  image_box_ = box(glm::vec2(padding), size - padding);
  if (text_ == nullptr) return;
  const glm::vec2 spare = size - 2 * padding - text_->extent;
  const glm::vec2 start =
      padding + spare * glm::vec2(panel.text.align, 0.5) - static_cast<float>(text_->margin);
  text_box_.low = box(start, start).low;
  text_box_.high = text_box_.low + text_->size;
}

Box PanelRasterizer::Extent() const {
  return {glm::max(glm::min(box_.low, text_box_.low), 0),
          glm::min(glm::max(box_.high, text_box_.high), picture_)};
}

std::optional<Button> PanelRasterizer::AsButton() const {
  const glm::uvec2 size = box_.size();
  if (!placed_.panel->button) return std::nullopt;
  return Button{placed_.name, box_.low, {size.x, size.y}};
}

int64_t PanelRasterizer::Draw(image::Bitmap& canvas, const glm::ivec2& origin,
                              std::span<const float> depth) const {
  PanelDrawing drawing{placed_, canvas, origin, depth};
  if (placed_.panel->background.a > 0) drawing.DrawBackground(box_);
  if (placed_.panel->image != nullptr) drawing.DrawImage(image_box_);
  if (text_ != nullptr) drawing.DrawText(*text_, text_box_);
  return drawing.work;
}

}  // namespace scenecast::overlay
