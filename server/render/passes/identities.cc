#include "server/render/passes/identities.h"

#include "server/overlay/marks.h"

namespace scenecast::render {

void ReadIdentities(const std::vector<glm::vec2>& pixels, const batch::Batcher& batcher, bool parts,
                    Picture& picture) {
  // By slot, and then by node.
  absl::flat_hash_map<batch::Slot, uint32_t> places;
  std::map<std::string, std::vector<batch::Slot>> shown;
  std::vector<batch::Slot> slots(pixels.size(), batch::kNoSlot);
  for (size_t i = 0; i < pixels.size(); ++i) {
    if (i > 0 && pixels[i].y == pixels[i - 1].y) {
      slots[i] = slots[i - 1];
    } else if (const std::optional<batch::Slot> slot = batcher.SlotOf(pixels[i].y)) {
      slots[i] = *slot;
      if (places.try_emplace(*slot, 0).second) shown[batcher.NameOf(*slot, parts)].push_back(*slot);
    }
  }
  for (const auto& [id, codes] : shown) {
    picture.nodes.emplace_back(id);
    for (const uint32_t code : codes) places[code] = picture.nodes.size();
  }
  picture.depth.reserve(pixels.size());
  for (size_t i = 0; i < pixels.size(); ++i) {
    picture.depth.push_back(slots[i] == batch::kNoSlot ? 0 : pixels[i].x);
    slots[i] = places[slots[i]];
  }
  picture.ids = std::move(slots);
}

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
