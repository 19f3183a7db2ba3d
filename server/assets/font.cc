#include "server/assets/font.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ft2build.h>
#include <hb.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include FT_FREETYPE_H

asm(".pushsection .rodata\n"
    ".global kScenecastFont, kScenecastFontEnd\n"
    "kScenecastFont: .incbin \"" SCENECAST_FONT
    "\"\n"
    "kScenecastFontEnd:\n"
    ".popsection");
extern "C" const char kScenecastFont[];
extern "C" const char kScenecastFontEnd[];

namespace scenecast::assets {

namespace {

// Null if the package fonts-noto-cjk is not installed. The file's first face has the Japanese
// forms.
const FontRef& CjkFont() {
  static const FontRef kFont = [] {
    const std::shared_ptr<hb_blob_t> file(
        hb_blob_create_from_file("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"),
        hb_blob_destroy);
    unsigned size = 0;
    const char* bytes = hb_blob_get_data(file.get(), &size);
    const FontRef font = MakeFont({bytes, size}, file);
    return OpenFace(font).ok() ? font : nullptr;
  }();
  return kFont;
}

bool HasGlyph(const FontRef& font, uint32_t letter) {
  hb_codepoint_t glyph = 0;
  return font != nullptr && hb_font_get_nominal_glyph(font->shaper.get(), letter, &glyph) != 0;
}

}  // namespace

FontRef MakeFont(std::string_view bytes, std::shared_ptr<const void> owner) {
  hb_blob_t* blob =
      hb_blob_create(bytes.data(), bytes.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr);
  hb_face_t* face = hb_face_create(blob, 0);
  const std::shared_ptr<hb_font_t> shaper(hb_font_create(face), hb_font_destroy);
  hb_font_make_immutable(shaper.get());
  hb_face_destroy(face);
  hb_blob_destroy(blob);
  return std::make_shared<const Font>(Font{bytes, std::move(owner), shaper});
}

const FontRef& DefaultFont() {
  static const FontRef kFont = MakeFont({kScenecastFont, kScenecastFontEnd}, nullptr);
  return kFont;
}

FontRef FontWith(uint32_t letter, const FontRef& preferred) {
  if (HasGlyph(preferred, letter)) return preferred;
  if (HasGlyph(DefaultFont(), letter)) return DefaultFont();
  return HasGlyph(CjkFont(), letter) ? CjkFont() : nullptr;
}

std::string MissingGlyphsIn(const std::string& text, const FontRef& preferred) {
  constexpr size_t kMostNamed = 4;
  std::vector<UChar32> missing;
  const icu::UnicodeString letters = icu::UnicodeString::fromUTF8(text);
  for (int32_t i = 0; i < letters.length() && missing.size() < kMostNamed;
       i = letters.moveIndex32(i, 1)) {
    const UChar32 letter = letters.char32At(i);
    const bool shows = u_isgraph(letter) != 0 &&
                       u_hasBinaryProperty(letter, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0;
    if (shows && FontWith(letter, preferred) == nullptr && std::ranges::count(missing, letter) == 0)
      missing.push_back(letter);
  }
  return missing.empty() ? "" : fmt::format("U+{:04X}", fmt::join(missing, ", U+"));
}

absl::StatusOr<std::shared_ptr<FT_FaceRec_>> OpenFace(const FontRef& font) {
  const absl::Status bad =
      absl::InvalidArgumentError("it is not a TrueType or OpenType font, or it is damaged");
  // FreeType reads many other formats, some of them compressed.
  const std::string_view tag = font->bytes.substr(0, 4);
  if (tag != std::string_view("\0\1\0\0", 4) && tag != "OTTO" && tag != "true" && tag != "ttcf")
    return bad;
  FT_Library opened = nullptr;
  if (FT_Init_FreeType(&opened) != 0) return absl::InternalError("FreeType does not start");
  const std::shared_ptr<FT_LibraryRec_> library(opened, FT_Done_FreeType);
  FT_Face face = nullptr;
  if (FT_New_Memory_Face(opened, reinterpret_cast<const FT_Byte*>(font->bytes.data()),
                         static_cast<FT_Long>(font->bytes.size()), 0, &face) != 0 ||
      !FT_IS_SCALABLE(face) || face->units_per_EM == 0)
    return bad;
  // The library takes its faces with it.
  return std::shared_ptr<FT_FaceRec_>(face, [library, font](FT_Face) {});
}

}  // namespace scenecast::assets
