#include "server/assets/font.h"

#include <ft2build.h>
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

const FontRef& DefaultFont() {
  static const auto kFont = std::make_shared<const Font>(Font{{kScenecastFont, kScenecastFontEnd}});
  return kFont;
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
