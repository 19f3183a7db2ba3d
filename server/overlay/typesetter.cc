#include "server/overlay/typesetter.h"

#include <absl/strings/str_split.h>
#include <ft2build.h>
#include <hb.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include FT_STROKER_H

#include "server/overlay/bidi.h"

namespace scenecast::overlay {
namespace {

constexpr size_t kBytesKept = 32 << 20;
constexpr size_t kFacesKept = 16;
constexpr float kWidestMask = 8192;
constexpr int kMostMaskPixels = 16 << 20;

// Distances are in ems.
struct Line {
  std::vector<std::pair<uint32_t, glm::vec2>> glyphs;
  float width = 0;
};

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

}  // namespace

class Typesetter::Face {
 public:
  // The font opened when it was loaded.
  explicit Face(const assets::FontRef& font) : face_(assets::OpenFace(font).value()) {
    hb_blob_t* blob = hb_blob_create(font->bytes.data(), font->bytes.size(),
                                     HB_MEMORY_MODE_READONLY, nullptr, nullptr);
    hb_face_t* face = hb_face_create(blob, 0);
    shaper_.reset(hb_font_create(face), hb_font_destroy);
    hb_face_destroy(face);
    hb_blob_destroy(blob);
  }

  // Sizes are in pixels.
  TextMask Set(const std::string& content, float size, float outline, float wrap_width,
               float align) {
    const std::vector<Line> lines = Break(content, wrap_width / size);
    const float pitch = std::clamp(Ems(face_->ascender - face_->descender), 0.5F, 4.0F) * size;
    TextMask mask{.extent = {0, pitch * static_cast<float>(lines.size())},
                  .margin = static_cast<int>(std::ceil(outline + size / 4))};
    for (const Line& line : lines) mask.extent.x = std::max(mask.extent.x, line.width * size);
    mask.size = glm::ivec2(glm::ceil(glm::min(mask.extent, kWidestMask))) + 2 * mask.margin;
    mask.size.y = std::min(mask.size.y, kMostMaskPixels / mask.size.x);
    mask.letters.resize(static_cast<size_t>(mask.size.x) * mask.size.y);
    if (outline > 0) mask.outline.resize(mask.letters.size());
    FT_Set_Char_Size(face_.get(), 0, std::lround(size * 64), 72, 72);
    float top = 0;
    for (const Line& line : lines) {
      const glm::vec2 start = glm::vec2((mask.extent.x - line.width * size) * align,
                                        std::round(top + Ems(face_->ascender) * size)) +
                              static_cast<float>(mask.margin);
      for (const auto& [glyph, place] : line.glyphs) {
        const glm::vec2 pen = start + place * size;
        if (glm::all(glm::lessThan(glm::abs(pen) - 2 * size, glm::vec2(mask.size))))
          Draw(glyph, pen, outline, mask);
      }
      top += pitch;
    }
    return mask;
  }

 private:
  float Ems(int units) const {
    return static_cast<float>(units) / static_cast<float>(face_->units_per_EM);
  }

  Line Shape(const std::string& text) const {
    Line line;
    for (const TextRun& run : RunsOf(text)) Append(run, line);
    return line;
  }

  void Append(const TextRun& run, Line& line) const {
    const std::shared_ptr<hb_buffer_t> buffer(hb_buffer_create(), hb_buffer_destroy);
    hb_buffer_add_utf32(buffer.get(), run.letters.data(), static_cast<int>(run.letters.size()), 0,
                        -1);
    hb_buffer_set_direction(buffer.get(), run.right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    // Otherwise it would take the server's locale.
    hb_buffer_set_language(buffer.get(), hb_language_from_string("und", -1));
    hb_buffer_guess_segment_properties(buffer.get());
    hb_shape(shaper_.get(), buffer.get(), nullptr, 0);
    unsigned count = 0;
    const hb_glyph_info_t* glyphs = hb_buffer_get_glyph_infos(buffer.get(), &count);
    const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer.get(), &count);
    for (unsigned i = 0; i < count; ++i) {
      line.glyphs.emplace_back(glyphs[i].codepoint, glm::vec2(line.width + Ems(places[i].x_offset),
                                                              -Ems(places[i].y_offset)));
      line.width += Ems(places[i].x_advance);
    }
  }

  std::vector<Line> Break(const std::string& content, float most_ems) const {
    std::vector<Line> lines;
    for (const absl::string_view paragraph : absl::StrSplit(content, '\n')) {
      std::string line;
      float width = 0;
      const char* gap = "";
      for (const absl::string_view word : absl::StrSplit(paragraph, ' ')) {
        const std::string more = std::exchange(gap, " ") + std::string(word);
        width += std::isfinite(most_ems) ? Shape(more).width : 0;
        if (width <= most_ems || line.empty()) {
          line += more;
          continue;
        }
        lines.push_back(Shape(std::exchange(line, std::string(word))));
        width = Shape(line).width;
      }
      lines.push_back(Shape(line));
    }
    return lines;
  }

  void Draw(uint32_t glyph, const glm::vec2& pen, float outline, TextMask& mask) {
    FT_GlyphSlot slot = face_->glyph;
    if (FT_Load_Glyph(face_.get(), glyph, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) != 0 ||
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

  std::shared_ptr<FT_FaceRec_> face_;
  std::shared_ptr<hb_font_t> shaper_;
};

std::shared_ptr<const TextMask> Typesetter::Set(const scene::TextStyle& text, float scale) {
  if (bytes_ > kBytesKept || faces_.size() > kFacesKept) Clear();
  std::shared_ptr<Face>& face = faces_[text.font];
  if (face == nullptr) face = std::make_shared<Face>(text.font);
  const std::array<float, 4> form = {text.size * scale, std::min(text.outline * scale, 64.0F),
                                     text.wrap_width * scale, text.align};
  std::shared_ptr<const TextMask>& mask = masks_[{face.get(), text.content, form}];
  if (mask == nullptr) {
    mask = std::make_shared<const TextMask>(
        face->Set(text.content, form[0], form[1], form[2], form[3]));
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
