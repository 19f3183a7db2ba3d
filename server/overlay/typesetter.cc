#include "server/overlay/typesetter.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include FT_STROKER_H
#include "server/overlay/shaping.h"

namespace scenecast::overlay {
namespace {

constexpr size_t kBytesKept = 32 << 20;
constexpr size_t kFacesKept = 16;
constexpr float kWidestMask = 8192;
constexpr int kMostMaskPixels = 16 << 20;

// FreeType's rows run upward, so the mask lies below its origin.
void Fill(FT_Library library, FT_Outline& outline, const glm::ivec2& size,
          std::vector<uint8_t>& mask) {
  std::pair target(mask.data(), size.x);
  FT_Raster_Params raster{};
  raster.flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP;
  raster.clip_box = {0, -size.y, size.x, 0};
  raster.user = &target;
  raster.gray_spans = [](int y, int count, const FT_Span* spans, void* user) {
    const auto& to = *static_cast<std::pair<uint8_t*, int>*>(user);
    for (const FT_Span& span : std::span(spans, count)) {
      for (uint8_t& level :
           std::span(to.first + static_cast<ptrdiff_t>(-1 - y) * to.second + span.x, span.len))
        level = std::min(level + span.coverage, 255);
    }
  };
  FT_Outline_Render(library, &outline, &raster);
}

void DrawGlyph(FT_Face face, uint32_t glyph, const glm::vec2& pen, float outline, TextMask& mask) {
  FT_GlyphSlot slot = face->glyph;
  if (FT_Load_Glyph(face, glyph, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) != 0 ||
      slot->format != FT_GLYPH_FORMAT_OUTLINE)
    return;
  FT_Outline_Translate(&slot->outline, std::lround(pen.x * 64), std::lround(-pen.y * 64));
  Fill(slot->library, slot->outline, mask.size, mask.letters);
  FT_Stroker stroker = nullptr;
  if (outline == 0 || FT_Stroker_New(slot->library, &stroker) != 0) return;
  FT_Stroker_Set(stroker, std::lround(outline * 64), FT_STROKER_LINECAP_ROUND,
                 FT_STROKER_LINEJOIN_ROUND, 0);
  FT_Glyph border = nullptr;
  if (FT_Get_Glyph(slot, &border) == 0 && FT_Glyph_StrokeBorder(&border, stroker, 0, 1) == 0)
    Fill(slot->library, reinterpret_cast<FT_OutlineGlyph>(border)->outline, mask.size,
         mask.outline);
  FT_Done_Glyph(border);
  FT_Stroker_Done(stroker);
}

}  // namespace

FT_FaceRec_& Typesetter::FaceOf(const assets::FontRef& font) {
  std::shared_ptr<FT_FaceRec_>& face = faces_[font];
  // The font opened when it was loaded.
  if (face == nullptr) face = assets::OpenFace(font).value();
  return *face;
}

TextMask Typesetter::Draw(const scene::TextStyle& text, float size, float outline,
                          float wrap_width) {
  const std::vector<ShapedLine> lines = ShapeText(text.content, text.font, wrap_width / size);
  const FT_FaceRec_& main = FaceOf(text.font);
  const auto ems = [&](int units) {
    return static_cast<float>(units) / static_cast<float>(main.units_per_EM);
  };
  const float pitch = std::clamp(ems(main.ascender - main.descender), 0.5F, 4.0F) * size;
  TextMask mask{.extent = {0, pitch * static_cast<float>(lines.size())},
                .margin = static_cast<int>(std::ceil(outline + size / 4))};
  for (const ShapedLine& line : lines) mask.extent.x = std::max(mask.extent.x, line.width * size);
  mask.size = glm::ivec2(glm::ceil(glm::min(mask.extent, kWidestMask))) + 2 * mask.margin;
  mask.size.y = std::min(mask.size.y, kMostMaskPixels / mask.size.x);
  mask.letters.resize(static_cast<size_t>(mask.size.x) * mask.size.y);
  if (outline > 0) mask.outline.resize(mask.letters.size());

  FT_Face face = nullptr;
  float top = 0;
  for (const ShapedLine& line : lines) {
    const glm::vec2 start = glm::vec2((mask.extent.x - line.width * size) * text.align,
                                      std::round(top + ems(main.ascender) * size)) +
                            static_cast<float>(mask.margin);
    for (const ShapedLine::Glyph& glyph : line.glyphs) {
      if (FT_Face own = &FaceOf(glyph.font); std::exchange(face, own) != own)
        FT_Set_Char_Size(face, 0, std::lround(size * 64), 72, 72);
      const glm::vec2 pen = start + glyph.place * size;
      if (glm::all(glm::lessThan(glm::abs(pen) - 2 * size, glm::vec2(mask.size))))
        DrawGlyph(face, glyph.number, pen, outline, mask);
    }
    top += pitch;
  }
  return mask;
}

std::shared_ptr<const TextMask> Typesetter::Set(const scene::TextStyle& text, float scale) {
  if (bytes_ > kBytesKept || faces_.size() > kFacesKept) Clear();
  const std::array<float, 4> form = {text.size * scale, std::min(text.outline * scale, 64.0F),
                                     text.wrap_width * scale, text.align};
  std::shared_ptr<const TextMask>& mask = masks_[{&FaceOf(text.font), text.content, form}];
  if (mask == nullptr) {
    mask = std::make_shared<const TextMask>(Draw(text, form[0], form[1], form[2]));
    bytes_ += 256 + text.content.size() + mask->letters.size() + mask->outline.size();
  }
  return mask;
}

void Typesetter::Clear() {
  masks_.clear();
  faces_.clear();
  bytes_ = 0;
}

}  // namespace scenecast::overlay
