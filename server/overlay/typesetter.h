// Turns text into coverage. HarfBuzz shapes it, and FreeType fills its outlines.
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
  class Face;

  std::map<assets::FontRef, std::shared_ptr<Face>> faces_;
  std::map<std::tuple<const Face*, std::string, std::array<float, 4>>,
           std::shared_ptr<const TextMask>>
      masks_;
  size_t bytes_ = 0;
};

}  // namespace scenecast::overlay
