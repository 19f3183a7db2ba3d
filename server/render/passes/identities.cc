#include "server/render/passes/identities.h"

#include "server/overlay/marks.h"

namespace scenecast::render {

void ReadIdentities(const std::vector<glm::vec2>& pixels, const batch::Batcher& batcher, bool parts,
                    Picture& picture) {
  // By slot plus 1, and then by node.
  absl::flat_hash_map<uint32_t, uint32_t> places;
  std::map<std::string, std::vector<uint32_t>> shown;
  for (const glm::vec2& pixel : pixels) {
    const auto code = static_cast<uint32_t>(pixel.y);
    if (!places.try_emplace(code, 0).second || code == 0) continue;
    shown[batcher.NameOf(code - 1, parts)].push_back(code);
  }
  for (const auto& [id, codes] : shown) {
    picture.nodes.emplace_back(id);
    for (const uint32_t code : codes) places[code] = picture.nodes.size();
  }
  picture.depth.reserve(pixels.size());
  picture.ids.reserve(pixels.size());
  for (const glm::vec2& pixel : pixels) {
    picture.ids.push_back(places[static_cast<uint32_t>(pixel.y)]);
    picture.depth.push_back(pixel.x);
  }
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
    } else if (pixels[i].y > 0) {
      colors[i] = overlay::HighlightOf(
          shot, *batcher.SourceOf(static_cast<batch::Slot>(pixels[i].y) - 1).node);
    }
  }
  overlay::DrawHighlights(colors, picture);
}

}  // namespace scenecast::render
