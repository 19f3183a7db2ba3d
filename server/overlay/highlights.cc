#include "server/model/values.h"
#include "server/overlay/compositor.h"
#include "server/overlay/marks.h"

namespace scenecast::overlay {
namespace {

constexpr float kWash = 0.1F;

}  // namespace

const v1::Color* HighlightOf(const scene::Shot& shot, const scene::Replica::Node& node) {
  for (const scene::Replica::Node* above = &node; above != nullptr; above = above->parent) {
    const auto found = shot.authored.nodes().find(above->id);
    if (found != shot.authored.nodes().end() && found->second.has_highlight())
      return &found->second.highlight();
  }
  return nullptr;
}

void DrawHighlights(std::span<const v1::Color* const> pixels, image::Bitmap& picture) {
  const glm::ivec2 size(picture.size.width, picture.size.height);
  const int width = std::max(2, size.y / 360);
  const auto at = [&](const glm::ivec2& pixel) {
    const glm::ivec2 inside = glm::clamp(pixel, glm::ivec2(0), size - 1);
    return pixels[static_cast<size_t>(inside.y) * size.x + inside.x];
  };
  const v1::Color* last = nullptr;
  glm::vec4 color(0);
  for (size_t i = 0; i < pixels.size(); ++i) {
    if (pixels[i] == nullptr) continue;
    if (std::exchange(last, pixels[i]) != pixels[i]) color = scene::ToLinear(*last);
    const glm::ivec2 pixel(i % size.x, i / size.x);
    // The line lies inside, so that it covers nothing else.
    const bool edge =
        at(pixel + glm::ivec2(width, 0)) != last || at(pixel - glm::ivec2(width, 0)) != last ||
        at(pixel + glm::ivec2(0, width)) != last || at(pixel - glm::ivec2(0, width)) != last;
    CoverPixel(color * glm::vec4(1, 1, 1, edge ? 1 : kWash), &picture.rgba[4 * i]);
  }
}

}  // namespace scenecast::overlay
