#include "server/overlay/compositor.h"

#include "server/assets/srgb.h"

namespace scenecast::overlay {
namespace {

uint8_t LevelOf(float linear) {
  constexpr size_t kSteps = 16383;
  static const auto kLevels = [] {
    std::array<uint8_t, kSteps + 1> levels{};
    for (size_t i = 0; i <= kSteps; ++i)
      levels[i] = std::lround(255 * assets::SrgbFromLinear(static_cast<float>(i) / kSteps));
    return levels;
  }();
  return kLevels[(static_cast<size_t>(std::min(linear, 1.0F) * (2 * kSteps)) + 1) / 2];
}

glm::vec4 Read(const uint8_t* pixel) {
  const std::array<float, 256>& linear = assets::LinearLevels();
  return {linear[pixel[0]], linear[pixel[1]], linear[pixel[2]], static_cast<float>(pixel[3]) / 255};
}

// The colours below are premultiplied.
glm::vec4 Premultiplied(const glm::vec4& color) { return {glm::vec3(color) * color.a, color.a}; }
glm::vec4 Over(const glm::vec4& top, const glm::vec4& bottom) { return top + bottom * (1 - top.a); }

void Write(const glm::vec4& color, uint8_t* pixel) {
  const float share = color.a > 0 ? 1 / color.a : 0;
  for (int i = 0; i < 3; ++i) pixel[i] = LevelOf(color[i] * share);
  pixel[3] = (static_cast<int>(color.a * 510) + 1) / 2;
}

void Blend(const glm::vec4& color, uint8_t* pixel) {
  if (color.a > 0) Write(Over(color, Premultiplied(Read(pixel))), pixel);
}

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

struct Box {
  glm::ivec2 low{0};
  glm::ivec2 high{0};

  glm::ivec2 size() const { return glm::max(high - low, 0); }
};

class PanelPainter {
 public:
  PanelPainter(const PlacedPanel& placed, std::span<const float> depth, image::Bitmap& picture,
               int64_t& work)
      : placed_(placed), panel_(*placed.panel), depth_(depth), picture_(picture), work_(work) {}

  // Returns its box.
  Box Draw(Typesetter& typesetter) {
    const std::shared_ptr<const TextMask> text =
        panel_.text.content.empty() ? nullptr : typesetter.Set(panel_.text, placed_.scale);
    const float padding = panel_.padding * placed_.scale;
    glm::vec2 content = text == nullptr ? glm::vec2(0) : text->extent;
    if (panel_.image != nullptr) content = glm::max(content, SizeOf(panel_.image->bitmap));
    const glm::vec2 size =
        glm::round(panel_.size.value_or(content + 2 * padding) + panel_.stretch * SizeOf(picture_));
    const glm::vec2 corner =
        glm::round(placed_.point + panel_.offset * placed_.scale - panel_.pivot * size);
    const auto box = [&](const glm::vec2& low, const glm::vec2& high) {
      return Box{glm::clamp(glm::round(low), -1e8F, 1e8F),
                 glm::clamp(glm::round(high), -1e8F, 1e8F)};
    };
    const Box whole = box(corner, corner + size);
    if (panel_.background.a > 0) DrawBackground(whole);
    if (panel_.image != nullptr) DrawImage(box(corner + padding, corner + size - padding));
    if (text == nullptr) return whole;
    const glm::vec2 spare = size - 2 * padding - text->extent;
    const glm::vec2 start =
        glm::round(corner + padding + spare * glm::vec2(panel_.text.align, 0.5)) -
        static_cast<float>(text->margin);
    DrawText(*text, box(start, start + glm::vec2(text->size)));
    return whole;
  }

 private:
  static glm::vec2 SizeOf(const image::Bitmap& bitmap) {
    return {bitmap.size.width, bitmap.size.height};
  }

  // `color_at` takes a pixel of the box.
  template <typename ColorAt>
  void Paint(const Box& box, const ColorAt& color_at) {
    const Box shown{glm::max(box.low, 0), glm::min(box.high, glm::ivec2(SizeOf(picture_)))};
    work_ -= int64_t{shown.size().x} * shown.size().y;
    for (int y = shown.low.y; y < shown.high.y; ++y) {
      for (int x = shown.low.x; x < shown.high.x; ++x) {
        const size_t pixel = static_cast<size_t>(y) * picture_.size.width + x;
        // One that lies on a surface is not hidden by it.
        if (panel_.depth_test && depth_[pixel] > 0 && depth_[pixel] < placed_.depth * 0.995F)
          continue;
        Blend(color_at(glm::ivec2(x, y) - box.low) * placed_.opacity, &picture_.rgba[4 * pixel]);
      }
    }
  }

  void DrawBackground(const Box& box) {
    const glm::vec2 half = glm::vec2(box.size()) / 2.0F;
    const float radius = std::min({panel_.corner_radius * placed_.scale, half.x, half.y});
    const glm::vec4 color = Premultiplied(panel_.background);
    Paint(box, [&](const glm::vec2& pixel) {
      const glm::vec2 beyond = glm::abs(pixel + 0.5F - half) - half + radius;
      return beyond.x > 0 && beyond.y > 0
                 ? color * std::clamp(radius + 0.5F - glm::length(beyond), 0.0F, 1.0F)
                 : color;
    });
  }

  void DrawImage(const Box& box) {
    const image::Bitmap& image = panel_.image->bitmap;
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
    work_ -= std::ssize(text.letters);
    const glm::vec4 letters = Premultiplied(panel_.text.color) / 255.0F;
    const glm::vec4 outline = Premultiplied(panel_.text.outline_color) / 255.0F;
    Paint(box, [&](const glm::ivec2& pixel) {
      const size_t i = static_cast<size_t>(pixel.y) * text.size.x + pixel.x;
      return Over(letters * static_cast<float>(text.letters[i]),
                  outline * static_cast<float>(text.outline.empty() ? 0 : text.outline[i]));
    });
  }

  const PlacedPanel& placed_;
  const scene::Panel& panel_;
  std::span<const float> depth_;
  image::Bitmap& picture_;
  // The pixels that may still be set or covered.
  int64_t& work_;
};

}  // namespace

std::vector<Button> DrawPanels(std::span<const PlacedPanel> panels, std::span<const float> depth,
                               Typesetter& typesetter, image::Bitmap& picture) {
  auto work =
      static_cast<int64_t>(std::min<size_t>(64 * picture.size.pixels(), 1 << 29) + (64 << 20));
  std::vector<Button> buttons;
  for (const PlacedPanel& placed : panels) {
    if (work <= 0 || placed.opacity <= 0) continue;
    const Box box = PanelPainter(placed, depth, picture, work).Draw(typesetter);
    const glm::uvec2 size = box.size();
    if (placed.panel->button)
      buttons.push_back({std::string(placed.name), box.low, {size.x, size.y}});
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
