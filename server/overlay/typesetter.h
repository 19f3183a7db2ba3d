// Turns text into coverage. FreeType fills the outlines of its glyphs.
#pragma once

#include <map>

#include "server/components/drawables/panel.h"

namespace scenecast::overlay {

struct TextMask {
  // Of its lines, in pixels.
  glm::vec2 extent{0};
  // The mask starts this many pixels above and left of them. Very large text is cut off.
  int margin = 0;
  glm::ivec2 size{0};
  // From 0 to 255. The second is empty with no outline.
  std::vector<uint8_t> letters;
  std::vector<uint8_t> outline;
};

// Not thread-safe. It keeps what it set lately.
class Typesetter {
 public:
  std::shared_ptr<const TextMask> Set(const scene::TextStyle& text, float scale);
  void Clear();

 private:
  FT_FaceRec_& FaceOf(const assets::FontRef& font);
  // Sizes are in pixels.
  TextMask Draw(const scene::TextStyle& text, float size, float outline, float wrap_width);

  std::map<assets::FontRef, std::shared_ptr<FT_FaceRec_>> faces_;
  std::map<std::tuple<const FT_FaceRec_*, std::string, std::array<float, 4>>,
           std::shared_ptr<const TextMask>>
      masks_;
  size_t bytes_ = 0;
};

}  // namespace scenecast::overlay
