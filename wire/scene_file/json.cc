#include "wire/scene_file/json.h"

#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <unicode/unistr.h>

#include "wire/status/errors.h"

namespace scenecast::scene_file {
namespace {

constexpr int kMaxDepth = 64;
constexpr size_t kMostPlainItems = 16;

class Parser {
 public:
  explicit Parser(const Source& source) : source_(source), text_(source.text) {}

  absl::StatusOr<Json> ParseDocument() {
    Json root;
    RETURN_IF_ERROR(ParseValue(root, 0));
    RETURN_IF_ERROR(SkipSpace());
    if (at_ < text_.size()) return Expected("the end of the file");
    return root;
  }

  // The array at `offset` has been parsed before.
  absl::Status VisitItems(size_t offset, absl::FunctionRef<absl::Status(const Json&)> visit) {
    at_ = offset + 1;
    while (SkipSpace().ok() && !Take("]")) {
      Json item;
      RETURN_IF_ERROR(ParseValue(item, 0));
      RETURN_IF_ERROR(visit(item));
      RETURN_IF_ERROR(SkipSpace());
      Take(",");
    }
    return absl::OkStatus();
  }

 private:
  bool Take(std::string_view token) {
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  absl::Status Expected(const std::string& what) const {
    const std::string_view rest = text_.substr(at_, text_.find_first_of("\r\n", at_) - at_);
    return source_.ErrorAt(
        at_, fmt::format("expected {}, but found {}", what,
                         at_ == text_.size() ? "the end of the file"
                                             : wire::Quoted(wire::Shortened(rest, 16))));
  }

  absl::Status SkipSpace() {
    while (true) {
      const size_t start = at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      if (Take("//")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (Take("/*")) {
        at_ = text_.find("*/", at_);
        if (at_ == std::string_view::npos) return source_.ErrorAt(start, "this comment never ends");
        at_ += 2;
      } else if (!Take("\xc2\xa0")) {  // A no-break space, as pasted from a web page.
        return absl::OkStatus();
      }
    }
  }

  absl::Status ParseValue(Json& value, int depth) {
    RETURN_IF_ERROR(SkipSpace());
    value.offset = at_;
    if (depth > kMaxDepth) return source_.ErrorAt(at_, "this is nested too deeply");
    if (Take("{")) return ParseItems(value, Json::Type::kObject, "}", depth);
    if (Take("[")) return ParseItems(value, Json::Type::kArray, "]", depth);
    if (Take("\"")) {
      value.type = Json::Type::kString;
      return ParseString(value.text);
    }
    size_t end = at_;
    while (end < text_.size() && (absl::ascii_isalnum(text_[end]) || text_[end] == '+' ||
                                  text_[end] == '-' || text_[end] == '.'))
      ++end;
    value.text = text_.substr(at_, end - at_);
    if (double number = 0; absl::SimpleAtod(value.text, &number)) {
      value.type = Json::Type::kNumber;
    } else if (value.text == "true" || value.text == "false") {
      value.type = Json::Type::kBool;
    } else if (value.text != "null") {
      return Expected("a value");
    }
    at_ = end;
    return absl::OkStatus();
  }

  absl::Status ParseItems(Json& container, Json::Type type, std::string_view close, int depth) {
    container.type = type;
    while (true) {
      RETURN_IF_ERROR(SkipSpace());
      if (Take(close)) return absl::OkStatus();
      Json& item = container.items.emplace_back();
      if (type == Json::Type::kObject) {
        item.key_offset = at_;
        if (!Take("\"")) return Expected("a name in double quotes, or }");
        RETURN_IF_ERROR(ParseString(item.key));
        RETURN_IF_ERROR(SkipSpace());
        if (!Take(":")) return Expected("a colon");
      }
      RETURN_IF_ERROR(ParseValue(item, depth + 1));
      if (type == Json::Type::kArray && container.items.size() > kMostPlainItems &&
          container.items.front().type != Json::Type::kObject) {
        container.items.pop_back();
        ++container.omitted_items;
      }
      RETURN_IF_ERROR(SkipSpace());
      if (Take(close)) return absl::OkStatus();
      if (!Take(",")) return Expected(fmt::format("a comma or {}", close));
    }
  }

  // From just after the opening quote.
  absl::Status ParseString(std::string& text) {
    const size_t start = at_ - 1;
    while (!Take("\"")) {
      if (at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r') {
        return source_.ErrorAt(start, "this string never ends");
      }
      if (Take("\\")) {
        RETURN_IF_ERROR(ParseEscape(text));
      } else {
        text += text_[at_++];
      }
    }
    if (wire::IsUtf8(text)) return absl::OkStatus();
    return source_.ErrorAt(start, "this string is not UTF-8; save the file as UTF-8 or UTF-16");
  }

  absl::Status ParseEscape(std::string& text) {
    constexpr std::string_view kEscapes = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const size_t start = at_ - 1;
    if (const size_t index =
            at_ < text_.size() ? kEscapes.find(text_[at_]) : std::string_view::npos;
        index != std::string_view::npos) {
      text += kMeanings[index];
      ++at_;
      return absl::OkStatus();
    }
    char32_t point = TakeCodeUnit("u");
    if (U16_IS_LEAD(point)) {
      const char32_t trail = TakeCodeUnit("\\u");
      if (U16_IS_TRAIL(trail)) point = U16_GET_SUPPLEMENTARY(point, trail);
    }
    if (point > 0x10ffff || U_IS_SURROGATE(point)) {
      return source_.ErrorAt(start, "this is not an escape of JSON; in a path, write / or \\\\");
    }
    icu::UnicodeString(static_cast<UChar32>(point)).toUTF8String(text);
    return absl::OkStatus();
  }

  // Four hexadecimal digits after `prefix`. Anything else gives a value that is no character.
  char32_t TakeCodeUnit(std::string_view prefix) {
    uint32_t unit = 0;
    if (!Take(prefix) || text_.size() - at_ < 4) return UINT32_MAX;
    const char* digits = text_.data() + at_;
    at_ += 4;
    return std::from_chars(digits, digits + 4, unit, 16).ptr == digits + 4 ? unit : UINT32_MAX;
  }

  const Source& source_;
  const std::string_view text_;
  size_t at_ = 0;
};

}  // namespace

absl::StatusOr<Json> ParseJson(const Source& source) { return Parser(source).ParseDocument(); }

absl::Status ForEachItem(const Source& source, const Json& array,
                         absl::FunctionRef<absl::Status(const Json&)> visit) {
  if (array.omitted_items > 0) return Parser(source).VisitItems(array.offset, visit);
  for (const Json& item : array.items) RETURN_IF_ERROR(visit(item));
  return absl::OkStatus();
}

}  // namespace scenecast::scene_file
