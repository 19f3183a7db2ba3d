#include "server/render/passes/highlight.h"

#include "server/overlay/marks.h"

namespace scenecast::render {

void Highlight(const scene::Replica& replica, const batch::Batcher& batcher,
               const std::vector<glm::vec2>& pixels, image::Bitmap& picture) {
  std::map<std::array<float, 4>, glm::vec4> palette;
  absl::flat_hash_map<batch::Slot, const glm::vec4*> by_slot;
  const auto color_of = [&](batch::Slot slot) {
    const auto [entry, is_new] = by_slot.try_emplace(slot);
    if (!is_new) return entry->second;
    const batch::Batcher::Source source = batcher.SourceOf(slot);
    const glm::vec4 color = overlay::HighlightOf(replica, *source.node, std::string(source.part));
    if (color.a > 0) entry->second = &(palette[{color.r, color.g, color.b, color.a}] = color);
    return entry->second;
  };
  std::vector<const glm::vec4*> colors(pixels.size());
  for (size_t i = 0; i < pixels.size(); ++i) {
    if (i > 0 && pixels[i].y == pixels[i - 1].y) {
      colors[i] = colors[i - 1];
    } else if (const std::optional<batch::Slot> slot = batcher.SlotOf(pixels[i].y)) {
      colors[i] = color_of(*slot);
    }
  }
  overlay::DrawHighlights(colors, picture);
}

}  // namespace scenecast::render
