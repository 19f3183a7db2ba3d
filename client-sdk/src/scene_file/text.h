// The text of a file, however an editor saved it.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace scenecast::scene_file {

// UTF-8 with no byte order mark, from UTF-8, UTF-16 or UTF-32 in either byte order, with or without
// one. Bytes that are meant as UTF-8 are not checked.
absl::StatusOr<std::string> ToUtf8(std::string_view bytes);

void AppendUtf8(char32_t code_point, std::string& text);

// If the two are a UTF-16 pair, makes `first` their character and returns true.
inline bool JoinSurrogates(char32_t& first, char32_t second) {
  if (first >> 10 != 0x36 || second >> 10 != 0x37) return false;
  first = 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
  return true;
}

inline bool IsCharacter(char32_t point) {
  return point < 0xd800 || (point > 0xdfff && point <= 0x10ffff);
}

// Text with a name, for errors that say where.
struct Source {
  std::string name;
  std::string text;

  // "name:line:column". Columns count characters, from 1.
  std::string PlaceOf(size_t offset) const;
  absl::Status ErrorAt(size_t offset, const std::string& message) const;
};

}  // namespace scenecast::scene_file
