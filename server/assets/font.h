// Fonts, and FreeType's handles on them.
#pragma once

#include <memory>
#include <string_view>

#include <absl/status/statusor.h>

struct FT_FaceRec_;
struct hb_font_t;

namespace scenecast::assets {

struct Font {
  // A TrueType or OpenType file.
  std::string_view bytes;
  // Keeps them.
  std::shared_ptr<const void> owner;
  // HarfBuzz's, which any thread may use.
  std::shared_ptr<hb_font_t> shaper;
};

using FontRef = std::shared_ptr<const Font>;

FontRef MakeFont(std::string_view bytes, std::shared_ptr<const void> owner);

// DejaVu Sans, which is built into the program.
const FontRef& DefaultFont();

// The first to have that letter of `preferred`, the default font and Noto Sans CJK. Null if none
// has. It looks at no other font of the host's, so that all hosts draw alike.
FontRef FontWith(uint32_t letter, const FontRef& preferred);

// Some of the letters in UTF-8 text that no such font has, as in "U+0E01, U+0E02". Empty if none.
std::string MissingGlyphsIn(const std::string& text, const FontRef& preferred);

// For one thread at a time. It keeps the font.
absl::StatusOr<std::shared_ptr<FT_FaceRec_>> OpenFace(const FontRef& font);

}  // namespace scenecast::assets
