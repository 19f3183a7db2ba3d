#include "server/overlay/compositor.h"
#include "server/overlay/marks.h"

namespace scenecast::overlay {
namespace {

constexpr float kWash = 0.1F;

}  // namespace

glm::vec4 HighlightOf(const scene::Replica& replica, const scene::Replica::Node& node,
                      const std::string& part) {
  const scene::ResolvedOverrides& overrides = replica.OverridesOf(node);
  std::optional<glm::vec4> color;
  if (!overrides.parts.by_part.empty()) color = replica.PartOf(node, part).shot.highlight;
  if (!color) color = overrides.own.highlight;
  if (color || node.parent == nullptr) return color.value_or(glm::vec4(0));
  return HighlightOf(replica, *node.parent,
                     node.record->core<scene::Placement>().traits->parent_part.value_or(""));
}

void DrawHighlights(std::span<const glm::vec4* const> pixels, image::Bitmap& picture) {
  const glm::ivec2 size(picture.size.width, picture.size.height);
  const int width = std::max(2, size.y / 360);
  const auto at = [&](const glm::ivec2& pixel) {
    const glm::ivec2 inside = glm::clamp(pixel, glm::ivec2(0), size - 1);
    return pixels[static_cast<size_t>(inside.y) * size.x + inside.x];
  };
  for (size_t i = 0; i < pixels.size(); ++i) {
    const glm::vec4* color = pixels[i];
    if (color == nullptr) continue;
    const glm::ivec2 pixel(i % size.x, i / size.x);
    // The line lies inside, so that it covers nothing else.
    const bool edge =
        at(pixel + glm::ivec2(width, 0)) != color || at(pixel - glm::ivec2(width, 0)) != color ||
        at(pixel + glm::ivec2(0, width)) != color || at(pixel - glm::ivec2(0, width)) != color;
    CoverPixel(*color * glm::vec4(1, 1, 1, edge ? 1 : kWash), &picture.rgba[4 * i]);
  }
}

}  // namespace scenecast::overlay
