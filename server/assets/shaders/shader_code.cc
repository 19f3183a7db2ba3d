#include "server/assets/shaders/shader_code.h"

#include <map>
#include <set>
#include <span>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "server/assets/line_ends.h"
#include "server/assets/shaders/loop_budget.h"
#include "server/assets/shaders/shader_tokens.h"
#include "server/assets/srgb.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace {

// How each type is read from a vec4.
const std::map<std::string, std::string, std::less<>>& Readings() {
  static const std::map<std::string, std::string, std::less<>> kReadings = {
      {"float", "{}.x"},  {"int", "int({}.x)"}, {"bool", "{}.x != 0.0"}, {"vec2", "{}.xy"},
      {"vec3", "{}.xyz"}, {"vec4", "{}"},       {"color", "{}"}};
  return kReadings;
}

// The last is that of an effect.
struct Hook {
  std::string_view name;
  std::string_view result;
  std::string_view arguments;
};
constexpr Hook kHooks[] = {{"moveVertex", "void", "inout MeshVertex vertex"},
                           {"shadeSurface", "void", "inout Surface surface"},
                           {"finishColor", "void", "Surface surface, inout vec3 color"},
                           {"effect", "vec4", "vec2 uv"}};

// The words of a function's head, less the names of its arguments and what changes nothing.
std::string SignatureOf(std::span<const Token> head) {
  std::string signature;
  for (size_t i = 0; i < head.size() && head[i].text != "{"; ++i) {
    const std::string_view word = head[i].text;
    const bool named = i + 1 < head.size() && (head[i + 1].text == "," || head[i + 1].text == ")");
    if (!named && word != "in" && word != "const" && word != "highp") signature += word;
  }
  return signature;
}

absl::Status CheckHook(const Token& name, std::span<const Token> head) {
  const auto* hook = std::ranges::find(kHooks, name.text, &Hook::name);
  if (hook == std::end(kHooks)) return absl::OkStatus();
  std::string wanted = fmt::format("{} {}({})", hook->result, hook->name, hook->arguments);
  if (SignatureOf(*Tokenize(wanted)) == SignatureOf(head)) return absl::OkStatus();
  return ErrorAtLine(name.line, "this hook must be declared as " + wanted);
}

absl::Status CheckNewName(const Token& name) {
  static const std::set<std::string_view> kTaken = {"PI",         "cycle", "luminance", "main",
                                                    "material",   "noise", "parameter", "saturate",
                                                    "sceneDepth", "shade", "time"};
  return kTaken.contains(name.text)
             ? ErrorAtLine(name.line, wire::Quoted(name.text) + " is built in; choose another name")
             : absl::OkStatus();
}

// From the tokens after "=". False if they do not suit its type.
bool ReadDefault(std::span<const Token> tokens, ShaderCode::Parameter& parameter) {
  const bool color = parameter.type == "color";
  if (parameter.type == "bool") {
    parameter.value.x = tokens.size() == 1 && tokens[0].text == "true" ? 1 : 0;
    return tokens.size() == 1 && (tokens[0].text == "true" || tokens[0].text == "false");
  }
  if (color || parameter.numbers() > 1) {
    if (tokens.size() < 3 || tokens[0].text != parameter.type || tokens[1].text != "(" ||
        tokens.back().text != ")")
      return false;
    tokens = tokens.subspan(2, tokens.size() - 3);
  }
  std::vector<std::string> words(1);
  for (const Token& token : tokens)
    token.text == "," ? words.emplace_back() : words.back() += token.text;
  const int count = static_cast<int>(words.size());
  if (count != 1 && (color ? count != 3 && count != 4 : count != parameter.numbers())) return false;
  for (int i = 0; i < std::max(count, color ? 3 : parameter.numbers()); ++i) {
    float& number = parameter.value[i];
    if (!absl::SimpleAtof(absl::StripSuffix(words[i % count], "f"), &number) ||
        !std::isfinite(number))
      return false;
  }
  if (color) parameter.value = LinearFromSrgb(parameter.value);
  return true;
}

class ShaderReader {
 public:
  enum class Author : uint8_t { kUser, kServer };

  ShaderReader(std::string_view text, Author author) : text_(text), author_(author) {}

  absl::StatusOr<ShaderCode> Read() && {
    ASSIGN_OR_RETURN(const std::vector<Token> tokens, Tokenize(text_));
    code_.lines = 1 + std::ranges::count(text_, '\n');
    size_t first = 0;
    int depth = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view word = tokens[i].text;
      RETURN_IF_ERROR(NoteWord(tokens[i], i == first));
      depth += (word == "{" ? 1 : 0) - (word == "}" ? 1 : 0);
      if (depth < 0) return ErrorAtLine(tokens[i].line, "this } closes nothing");
      if (depth > 0 || (word != ";" && word != "}")) continue;
      RETURN_IF_ERROR(ReadStatement(std::span(tokens).subspan(first, i + 1 - first)));
      first = i + 1;
    }
    if (first < tokens.size())
      return ErrorAtLine(tokens[first].line, "what starts here lacks a } or a ;");
    return Finish();
  }

 private:
  absl::Status NoteWord(const Token& token, bool starts_statement) {
    const std::string_view word = token.text;
    // The tables behind these hold what other scenes show.
    if (word.starts_with("materialParams") ||
        (word.starts_with("light_") && author_ == Author::kUser) ||
        word.starts_with("scenecast_") || word == "layout" ||
        (word == "uniform" && !starts_statement))
      return ErrorAtLine(token.line, wire::Quoted(word) + " is reserved here");
    if (!code_.words.emplace(word, token.line).second) repeated_.emplace(word);
    code_.animated = code_.animated || word == "time" || word == "cycle";
    code_.reads_depth = code_.reads_depth || word == "sceneDepth";
    return absl::OkStatus();
  }

  absl::Status ReadStatement(std::span<const Token> tokens) {
    if (tokens[0].text == "uniform") return ReadParameter(tokens);
    const auto open = std::ranges::find_if(
        tokens, [](const Token& token) { return token.text.find_first_of("(=;[{") == 0; });
    if (open == tokens.begin()) return absl::OkStatus();
    RETURN_IF_ERROR(CheckNewName(open[-1]));
    for (const Token& token : std::span(tokens.begin(), open)) {
      if (token.text == "in" || token.text == "out" || token.text == "varying" ||
          token.text == "attribute")
        return ErrorAtLine(
            token.line,
            "a shader has no inputs or outputs of its own; `data` goes from vertices to pixels");
    }
    if (open->text != "(") return absl::OkStatus();
    if (tokens.back().text == ";")
      return ErrorAtLine(tokens[0].line, "a function needs its body; define it before it is used");
    functions_.emplace(open[-1].text);
    return CheckHook(open[-1], tokens);
  }

  absl::Status ReadParameter(std::span<const Token> tokens) {
    const size_t line = tokens[0].line;
    if (tokens.size() < 4 || !Readings().contains(tokens[1].text))
      return ErrorAtLine(line,
                         "a uniform is a float, an int, a bool, a vec2, a vec3, a vec4 or a color");
    if (code_.parameters.size() == ShaderCode::kMostParameters)
      return ErrorAtLine(
          line, fmt::format("a shader has at most {} uniforms", ShaderCode::kMostParameters));
    RETURN_IF_ERROR(CheckNewName(tokens[2]));
    ShaderCode::Parameter parameter{std::string(tokens[2].text), std::string(tokens[1].text)};
    const bool color = parameter.type == "color";
    if (color) parameter.value.a = 1;
    if (tokens.size() > 4 &&
        (tokens[3].text != "=" || !ReadDefault(tokens.subspan(4, tokens.size() - 5), parameter)))
      return ErrorAtLine(line, fmt::format("{} may be followed only by = and a {} of plain numbers",
                                           wire::Quoted(parameter.name), parameter.type));
    // It becomes a plain variable.
    const auto offset = [&](const Token& token) { return token.text.data() - text_.data(); };
    if (color) text_.replace(offset(tokens[1]), 5, "vec4 ");
    Blank(text_, offset(tokens[0]), offset(tokens[1]));
    Blank(text_, offset(tokens[3]), offset(tokens.back()));
    code_.parameters.push_back(std::move(parameter));
    return absl::OkStatus();
  }

  // One that nothing calls, and that starts as a hook does, was meant to be that hook.
  absl::Status CheckSpelling() const {
    for (const std::string& name : functions_) {
      for (const Hook& hook : kHooks) {
        if (name != hook.name && !repeated_.contains(name) &&
            !functions_.contains(std::string(hook.name)) &&
            absl::AsciiStrToLower(name.substr(0, 6)) ==
                absl::AsciiStrToLower(std::string(hook.name.substr(0, 6))))
          return ErrorAtLine(code_.words.at(name),
                             fmt::format("nothing calls {}; did you mean {}?", name, hook.name));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<ShaderCode> Finish() {
    RETURN_IF_ERROR(CheckSpelling());
    const bool effect = functions_.contains("effect");
    bool surface = false;
    code_.glsl = text_ + "\n";
    for (const Hook& hook : std::span(kHooks).first(3)) {
      const bool defined = functions_.contains(std::string(hook.name));
      surface = surface || defined;
      if (!effect && !defined)
        code_.glsl += fmt::format("void {}({}) {{}}\n", hook.name, hook.arguments);
    }
    if (effect == surface) {
      return absl::InvalidArgumentError(
          "it must define either effect, or any of moveVertex, shadeSurface and finishColor");
    }
    code_.kind = effect ? ShaderCode::Kind::kEffect : ShaderCode::Kind::kSurface;
    code_.glsl += "vec4 parameter(int);\nvoid loadParameters() {\n";
    for (size_t i = 0; i < code_.parameters.size(); ++i) {
      const ShaderCode::Parameter& parameter = code_.parameters[i];
      code_.glsl += fmt::format("{} = {};\n", parameter.name,
                                fmt::format(fmt::runtime(Readings().at(parameter.type)),
                                            fmt::format("parameter({})", i)));
    }
    code_.glsl += "}\n";
    return std::move(code_);
  }

  std::string text_;
  Author author_;
  ShaderCode code_;
  std::set<std::string> functions_;
  std::set<std::string> repeated_;
};

}  // namespace

int ShaderCode::Parameter::numbers() const {
  if (type.starts_with("vec")) return type.back() - '0';
  return type == "float" || type == "int" ? 1 : 0;
}

absl::StatusOr<ShaderCode> ReadOwnShader(std::string_view text) {
  return ShaderReader(WithLineFeeds(text), ShaderReader::Author::kServer).Read();
}

absl::StatusOr<ShaderCode> ReadShader(std::string_view text) {
  ASSIGN_OR_RETURN(ShaderCode code,
                   ShaderReader(WithLineFeeds(text), ShaderReader::Author::kUser).Read());
  code.id = std::max<uint32_t>(1, std::stoul(wire::DigestOf(text).substr(0, 8), nullptr, 16));
  RETURN_IF_ERROR(BoundLoops(code));
  return code;
}

}  // namespace scenecast::assets
