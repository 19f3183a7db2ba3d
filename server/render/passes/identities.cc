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

bool HasHighlights(const scene::Shot& shot) {
  return std::any_of(shot.authored.nodes().begin(), shot.authored.nodes().end(),
                     [](const auto& entry) { return entry.second.has_highlight(); });
}

void Highlight(const scene::Shot& shot, const batch::Batcher& batcher,
               const std::vector<glm::vec2>& pixels, image::Bitmap& picture) {
  std::vector<const v1::Color*> colors(pixels.size());
  for (size_t i = 0; i < pixels.size(); ++i) {
    if (i > 0 && pixels[i].y == pixels[i - 1].y) {
      colors[i] = colors[i - 1];
    } else if (const std::optional<batch::Slot> slot = batcher.SlotOf(pixels[i].y)) {
      colors[i] = overlay::HighlightOf(shot, *batcher.SourceOf(*slot).node);
    }
  }
  overlay::DrawHighlights(colors, picture);
}

}  // namespace scenecast::render
