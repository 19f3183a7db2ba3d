#include "client-sdk/src/scene_file/text.h"

#include <fmt/core.h>

namespace scenecast::scene_file {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  size_t unit_bytes = 1;
  bool big_endian = false;
};

// JSON starts with ASCII or a byte order mark, so the zeros among its first bytes give it away.
Encoding Detect(std::string_view bytes) {
  if (bytes.size() >= 4 && bytes.starts_with("\0\0"sv)) return {4, true};
  if (bytes.size() >= 4 && bytes.substr(2, 2) == "\0\0"sv) return {4, false};
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with('\0')) return {2, true};
  if (bytes.starts_with("\xff\xfe") || (bytes.size() >= 2 && bytes[1] == '\0')) return {2, false};
  return {};
}

char32_t UnitAt(std::string_view bytes, size_t offset, Encoding encoding) {
  char32_t unit = 0;
  for (size_t i = 0; i < encoding.unit_bytes; ++i) {
    unit = unit << 8 | static_cast<uint8_t>(
                           bytes[offset + (encoding.big_endian ? i : encoding.unit_bytes - 1 - i)]);
  }
  return unit;
}

}  // namespace

void AppendUtf8(char32_t code_point, std::string& text) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  int tail = 1;
  if (code_point >= 0x800) tail = code_point < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80 >> tail | code_point >> (6 * tail));
  while (tail-- > 0) text += static_cast<char>(0x80 | ((code_point >> (6 * tail)) & 0x3f));
}

absl::StatusOr<std::string> ToUtf8(std::string_view bytes) {
  const Encoding encoding = Detect(bytes);
  std::string text(encoding.unit_bytes == 1 ? bytes : "");
  const size_t step = encoding.unit_bytes;
  for (size_t offset = 0; step > 1 && offset < bytes.size(); offset += step) {
    char32_t point = offset + step <= bytes.size() ? UnitAt(bytes, offset, encoding) : 0xd800;
    if (step == 2 && offset + 4 <= bytes.size() &&
        JoinSurrogates(point, UnitAt(bytes, offset + 2, encoding))) {
      offset += 2;
    }
    if (!IsCharacter(point)) {
      return absl::InvalidArgumentError(
          fmt::format("it is not text: UTF-{} breaks off at byte {}", step * 8, offset));
    }
    AppendUtf8(point, text);
  }
  while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

std::string Source::PlaceOf(size_t offset) const {
  size_t line = 1;
  size_t column = 1;
  for (size_t i = 0; i < offset && i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) {
      ++line;
      column = 1;
    } else if ((static_cast<uint8_t>(text[i]) & 0xc0) != 0x80) {
      ++column;
    }
  }
  return fmt::format("{}:{}:{}", name, line, column);
}

absl::Status Source::ErrorAt(size_t offset, const std::string& message) const {
  return absl::InvalidArgumentError(PlaceOf(offset) + ": " + message);
}

}  // namespace scenecast::scene_file
