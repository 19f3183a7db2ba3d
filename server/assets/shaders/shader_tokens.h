// The words and signs of a client's GLSL.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::assets {

struct Token {
  std::string_view text;
  size_t line = 0;
};

// The tokens point into `text`, whose comments it blanks. A number comes apart at its point, which
// does no harm.
absl::StatusOr<std::vector<Token>> Tokenize(std::string& text);

absl::Status ErrorAtLine(size_t line, const std::string& problem);
// With spaces, but for the ends of lines.
void Blank(std::string& text, size_t first, size_t end);

}  // namespace scenecast::assets
