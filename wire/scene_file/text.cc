#include "wire/scene_file/text.h"

#include <fmt/core.h>

namespace scenecast::scene_file {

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
