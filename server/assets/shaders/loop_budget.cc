#include "server/assets/shaders/loop_budget.h"

#include <set>
#include <span>

#include <fmt/format.h>

#include "server/assets/shaders/shader_tokens.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace {

// On one line, before the client's first.
constexpr char kCounter[] =
    "buffer scenecast_Loops {{ coherent volatile uint scenecast_overrun; }}; "
    "int scenecast_turns = 0; "
    "bool scenecast_turn() {{ return ++scenecast_turns <= {0}; }} "
    "void scenecast_begin() {{ if (scenecast_overrun != 0u) scenecast_turns = {0}; }} "
    "void scenecast_end() {{ if (scenecast_turns > {0} && scenecast_overrun == 0u) "
    "scenecast_overrun = {1}u; }} ";

constexpr char kEffectHook[] =
    "vec4 effect(vec2 uv) { scenecast_begin(); vec4 c = scenecast_effect(uv); scenecast_end(); "
    "return c; }\n";
constexpr char kSurfaceHooks[] =
    "void moveVertex(inout MeshVertex v) { scenecast_begin(); scenecast_moveVertex(v); "
    "scenecast_end(); }\n"
    "void shadeSurface(inout Surface s) { scenecast_begin(); scenecast_shadeSurface(s); "
    "scenecast_end(); }\n"
    "void finishColor(Surface s, inout vec3 c) { scenecast_begin(); scenecast_finishColor(s, c); "
    "scenecast_end(); }\n";

// The hooks, which ours wrap, and the words that storage buffers make keywords of.
bool IsRenamed(std::string_view word) {
  static const std::set<std::string_view> kWords = {
      "effect",   "moveVertex", "shadeSurface", "finishColor", "buffer",
      "coherent", "readonly",   "restrict",     "volatile",    "writeonly"};
  return kWords.contains(word);
}

// The first `sign` from `start` on that is in no parenthesis which opens there, or else the end.
size_t FindOutsideParentheses(std::span<const Token> tokens, size_t start, std::string_view sign) {
  int depth = 0;
  for (size_t i = start; i < tokens.size(); ++i) {
    if (depth == 0 && tokens[i].text == sign) return i;
    depth += (tokens[i].text == "(" ? 1 : 0) - (tokens[i].text == ")" ? 1 : 0);
    if (depth < 0) break;
  }
  return tokens.size();
}

// Adds to what goes before each token. `keyword` is a for or a while.
absl::Status CountTurns(std::span<const Token> tokens, size_t keyword,
                        std::vector<std::string>& insertions) {
  const bool is_for = tokens[keyword].text == "for";
  size_t first = is_for ? FindOutsideParentheses(tokens, keyword + 2, ";") + 1 : keyword + 2;
  const size_t end = FindOutsideParentheses(tokens, first, is_for ? ";" : ")");
  if (end == tokens.size() || tokens[keyword + 1].text != "(")
    return ErrorAtLine(tokens[keyword].line, "this loop's head is not complete");
  // A condition may declare a variable.
  if (end - first > 3 && tokens[first].text == "bool" && tokens[first + 2].text == "=") first += 3;
  insertions[first] += first == end ? "(true" : "(";
  insertions[end] += ") && scenecast_turn()";
  return absl::OkStatus();
}

}  // namespace

absl::Status BoundLoops(ShaderCode& code) {
  if (!code.words.contains("for") && !code.words.contains("while")) return absl::OkStatus();
  std::string text = code.glsl;
  ASSIGN_OR_RETURN(const std::vector<Token> tokens, Tokenize(text));
  std::vector<std::string> insertions(tokens.size() + 1);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if (word == "for" || word == "while") RETURN_IF_ERROR(CountTurns(tokens, i, insertions));
    if (IsRenamed(word)) insertions[i] += "scenecast_";
    if (word != "discard" || i + 1 == tokens.size() || tokens[i + 1].text != ";") continue;
    // It stays one statement, which the client's semicolon ends.
    insertions[i] += "do { scenecast_end(); ";
    insertions[i + 1] += "; } while (false)";
  }

  code.glsl = fmt::format(kCounter, kLoopBudget, code.id);
  const char* copied = text.data();
  for (size_t i = 0; i < tokens.size(); ++i) {
    code.glsl.append(copied, tokens[i].text.data()).append(insertions[i]);
    copied = tokens[i].text.data();
  }
  code.glsl.append(copied).append(code.kind == ShaderCode::Kind::kEffect ? kEffectHook
                                                                         : kSurfaceHooks);
  code.counts_loops = true;
  return absl::OkStatus();
}

}  // namespace scenecast::assets
