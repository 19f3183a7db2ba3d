#include "wire/files/obj_text.h"

#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "wire/files/file_names.h"
#include "wire/files/text_encoding.h"
#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

bool IsBlank(char c) { return c == ' ' || c == '\t'; }

std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view TakeWord(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if(text, IsBlank));
  text = Trimmed(text.substr(word.size()));
  return word;
}

bool IsNumber(std::string_view word) {
  double number = 0;
  return absl::SimpleAtod({word.data(), word.size()}, &number);
}

}  // namespace

StatementReader::StatementReader(std::string_view file)
    : left_(ToUtf8(file, Decoding::kUnicodeOrLatin1, converted_).value_or("")) {}

std::string_view StatementReader::TakeLine() {
  const std::string_view line(
      left_.begin(), std::ranges::find_if(left_, [](char c) { return c == '\n' || c == '\r'; }));
  left_.remove_prefix(line.size());
  left_.remove_prefix(std::min<size_t>(left_.size(), left_.starts_with("\r\n") ? 2 : 1));
  ++line_;
  return Trimmed(line);
}

const Statement* StatementReader::Next() {
  std::string_view line;
  while (line.empty() || line.front() == '#') {
    if (left_.empty()) return nullptr;
    line = TakeLine();
  }
  statement_.line = line_;
  if (line.ends_with('\\')) {
    for (joined_ = std::string(line); joined_.ends_with('\\'); joined_ += TakeLine())
      joined_.back() = ' ';
    line = Trimmed(joined_);
  }
  statement_.keyword.clear();
  for (const char c : TakeWord(line)) statement_.keyword += absl::ascii_tolower(c);
  statement_.rest = Trimmed(line.substr(0, line.find(" # ")));
  statement_.words.clear();
  while (!line.empty() && line.front() != '#') statement_.words.push_back(TakeWord(line));
  return &statement_;
}

bool IsObj(std::string_view file) {
  if (file.starts_with("glTF") || file.starts_with('{')) return false;
  StatementReader reader(file);
  while (const Statement* statement = reader.Next()) {
    if (statement->keyword == "v") return true;
  }
  return false;
}

std::vector<std::string_view> LibrariesIn(const Statement& statement) {
  const auto is_library = [](std::string_view word) {
    return absl::AsciiStrToLower(std::string(word)).ends_with(".mtl");
  };
  if (std::ranges::all_of(statement.words, is_library)) return statement.words;
  return {statement.rest};
}

MapStatement MapIn(const Statement& statement) {
  const std::string& keyword = statement.keyword;
  MapStatement map;
  static const std::set<std::string> kShown = {"bump",   "map_bump", "map_d",  "map_kd",
                                               "map_ke", "map_pm",   "map_pr", "norm"};
  map.shown = kShown.contains(keyword);
  if (!map.shown && !keyword.starts_with("map_") && keyword != "disp" && keyword != "decal" &&
      keyword != "refl")
    return map;
  std::string_view rest = statement.rest;
  while (rest.starts_with('-') && std::ranges::any_of(rest, IsBlank)) {
    auto& option = map.options.emplace_back(1, TakeWord(rest));
    // Each has one argument, and some have up to two more numbers.
    option.push_back(TakeWord(rest));
    for (std::string_view after = rest;
         option.size() < 4 && IsNumber(TakeWord(after)) && !after.empty();)
      option.push_back(TakeWord(rest));
  }
  map.file = rest;
  return map;
}

std::string KeyOfObjFile(const std::string& from, std::string_view name) {
  const std::string alone = KeyOfNamedFile("", name);
  const bool absolute =
      !absl::StrContains(alone, "//") && (alone.starts_with('/') || alone.find(":/") == 1);
  return KeyOfNamedFile(from, absolute ? alone.substr(alone.rfind('/') + 1) : std::string(name));
}

std::string_view PlyTextureIn(const Statement& statement) {
  constexpr std::string_view kLabel = "TextureFile";
  if (statement.keyword != "comment" || !statement.rest.starts_with(kLabel)) return {};
  return Trimmed(statement.rest.substr(kLabel.size()));
}

}  // namespace scenecast::wire
