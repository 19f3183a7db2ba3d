// Breaks text into lines, and has HarfBuzz choose and place the glyphs of each.
#pragma once

#include <string>
#include <vector>

#include <glm/vec2.hpp>

#include "server/assets/font.h"

namespace scenecast::overlay {

// Distances are in ems.
struct ShapedLine {
  struct Glyph {
    assets::FontRef font;
    uint32_t number;
    glm::vec2 place;
  };

  std::vector<Glyph> glyphs;
  float width = 0;
};

// A letter that `font` lacks comes from a fallback. A line is wider than `most_ems` only if it has
// no place to break.
std::vector<ShapedLine> ShapeText(const std::string& text, const assets::FontRef& font,
                                  float most_ems);

}  // namespace scenecast::overlay
