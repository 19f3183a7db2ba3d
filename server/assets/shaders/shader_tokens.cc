#include "server/assets/shaders/shader_tokens.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace scenecast::assets {

absl::Status ErrorAtLine(size_t line, const std::string& problem) {
  return absl::InvalidArgumentError(fmt::format("line {}: {}", line, problem));
}

void Blank(std::string& text, size_t first, size_t end) {
  for (; first < end; ++first) text[first] = text[first] == '\n' ? '\n' : ' ';
}

static bool IsInWord(char c) { return absl::ascii_isalnum(c) || c == '_'; }

absl::StatusOr<std::vector<Token>> Tokenize(std::string& text) {
  if (text.starts_with("\xef\xbb\xbf")) Blank(text, 0, 3);
  std::vector<Token> tokens;
  size_t line = 1;
  for (size_t i = 0; i < text.size();) {
    if (text.compare(i, 2, "//") == 0) Blank(text, i, std::min(text.find('\n', i), text.size()));
    if (text.compare(i, 2, "/*") == 0) {
      const size_t end = text.find("*/", i + 2);
      if (end == std::string::npos) return ErrorAtLine(line, "this comment never ends");
      Blank(text, i, end + 2);
    }
    const size_t first = i++;
    const char c = text[first];
    line += c == '\n' ? 1 : 0;
    if (absl::ascii_isspace(c)) {
      Blank(text, first, i);
      continue;
    }
    if (c == '#')
      return ErrorAtLine(line, "a shader has no preprocessor; use const in place of #define");
    if (!absl::ascii_isgraph(c) || c == '\\' || c == '"')
      return ErrorAtLine(line, "outside comments, a shader has only the characters of GLSL");
    while (IsInWord(c) && i < text.size() && IsInWord(text[i])) ++i;
    tokens.push_back({std::string_view(text).substr(first, i - first), line});
  }
  return tokens;
}

}  // namespace scenecast::assets
