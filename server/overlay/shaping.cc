#include "server/overlay/shaping.h"

#include <absl/strings/str_split.h>
#include <hb.h>
#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include "server/overlay/bidi.h"

namespace scenecast::overlay {
namespace {

void AppendGlyphs(std::span<const uint32_t> letters, bool right_to_left,
                  const assets::FontRef& font, ShapedLine& line) {
  const std::shared_ptr<hb_buffer_t> buffer(hb_buffer_create(), hb_buffer_destroy);
  hb_buffer_add_utf32(buffer.get(), letters.data(), static_cast<int>(letters.size()), 0, -1);
  hb_buffer_set_direction(buffer.get(), right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
  // Otherwise it would take the server's locale.
  hb_buffer_set_language(buffer.get(), hb_language_from_string("und", -1));
  hb_buffer_guess_segment_properties(buffer.get());
  hb_shape(font->shaper.get(), buffer.get(), nullptr, 0);
  const auto em = static_cast<float>(hb_face_get_upem(hb_font_get_face(font->shaper.get())));
  unsigned count = 0;
  const hb_glyph_info_t* glyphs = hb_buffer_get_glyph_infos(buffer.get(), &count);
  const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer.get(), &count);
  for (unsigned i = 0; i < count; ++i) {
    line.glyphs.push_back(
        {font, glyphs[i].codepoint,
         glm::vec2(line.width, 0) + glm::vec2(places[i].x_offset, -places[i].y_offset) / em});
    line.width += static_cast<float>(places[i].x_advance) / em;
  }
}

ShapedLine ShapeLine(const std::string& text, const assets::FontRef& preferred) {
  ShapedLine line;
  for (const TextRun& run : RunsOf(text)) {
    std::vector<std::pair<assets::FontRef, std::vector<uint32_t>>> pieces;
    for (const uint32_t letter : run.letters) {
      // A mark or a joiner stays with the letter before it.
      const bool attached =
          !pieces.empty() && (U_GET_GC_MASK(letter) & (U_GC_M_MASK | U_GC_CF_MASK)) != 0;
      assets::FontRef font = assets::FontWith(letter, attached ? pieces.back().first : preferred);
      if (font == nullptr) font = attached ? pieces.back().first : preferred;
      if (pieces.empty() || pieces.back().first != font) pieces.push_back({font, {}});
      pieces.back().second.push_back(letter);
    }
    if (run.right_to_left) std::ranges::reverse(pieces);
    for (const auto& [font, letters] : pieces) AppendGlyphs(letters, run.right_to_left, font, line);
  }
  return line;
}

// Chinese and Japanese have no spaces, so a line may also break beside a wide letter, wherever
// Unicode's rules allow that.
std::vector<std::string> PiecesOf(const std::string& word) {
  if (std::ranges::all_of(word, [](unsigned char byte) { return byte < 0xe1; })) return {word};
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, word.data(), std::ssize(word), &error));
  const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createLineInstance(icu::Locale::getRoot(), error));
  if (U_FAILURE(error) != 0) return {word};
  breaks->setText(text.getAlias(), error);
  const auto is_wide = [&](int32_t at) {
    const int width =
        u_getIntPropertyValue(utext_char32At(text.getAlias(), at), UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH;
  };
  std::vector<std::string> pieces;
  for (int32_t start = 0, end = 0; (end = breaks->next()) != icu::BreakIterator::DONE;) {
    if (end < std::ssize(word) && !is_wide(end - 1) && !is_wide(end)) continue;
    pieces.push_back(word.substr(start, end - start));
    start = end;
  }
  return pieces;
}

}  // namespace

std::vector<ShapedLine> ShapeText(const std::string& text, const assets::FontRef& font,
                                  float most_ems) {
  std::vector<ShapedLine> lines;
  for (const absl::string_view paragraph : absl::StrSplit(text, '\n')) {
    if (!std::isfinite(most_ems)) {
      lines.push_back(ShapeLine(std::string(paragraph), font));
      continue;
    }
    std::string line;
    float width = 0;
    const char* gap = "";
    for (const absl::string_view word : absl::StrSplit(paragraph, ' ')) {
      for (const std::string& piece : PiecesOf(std::string(word))) {
        const std::string more = std::exchange(gap, "") + piece;
        width += ShapeLine(more, font).width;
        if (width <= most_ems || line.empty()) {
          line += more;
          continue;
        }
        lines.push_back(ShapeLine(std::exchange(line, piece), font));
        width = ShapeLine(line, font).width;
      }
      gap = " ";
    }
    lines.push_back(ShapeLine(line, font));
  }
  return lines;
}

}  // namespace scenecast::overlay
