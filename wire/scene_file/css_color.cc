#include "wire/scene_file/css_color.h"

#include <optional>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "wire/scene_file/color_names.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene_file {
namespace {

v1::Color FromChannels(const std::vector<double>& channels) {
  v1::Color color;
  color.set_r(static_cast<float>(channels[0]));
  color.set_g(static_cast<float>(channels[1]));
  color.set_b(static_cast<float>(channels[2]));
  if (channels.size() == 4 && channels[3] != 1) color.set_a(static_cast<float>(channels[3]));
  return color;
}

std::optional<v1::Color> ParseHex(absl::string_view digits) {
  const size_t width = digits.size() <= 4 ? 1 : 2;
  const size_t count = digits.size() / width;
  if (count < 3 || count > 4 || digits.size() % width != 0 ||
      digits.find_first_not_of("0123456789abcdef") != absl::string_view::npos) {
    return std::nullopt;
  }
  std::vector<double> channels;
  for (size_t i = 0; i < count; ++i) {
    const int value = std::stoi(std::string(digits.substr(i * width, width)), nullptr, 16);
    channels.push_back((width == 1 ? value * 17 : value) / 255.0);
  }
  return FromChannels(channels);
}

// What is between the brackets of rgb().
std::optional<v1::Color> ParseArguments(absl::string_view arguments) {
  std::vector<double> channels;
  for (absl::string_view word :
       absl::StrSplit(arguments, absl::ByAnyChar(", /\t"), absl::SkipEmpty())) {
    double full = channels.size() < 3 ? 255 : 1;
    if (absl::ConsumeSuffix(&word, "%")) full = 100;
    double value = 0;
    if (!absl::SimpleAtod(word, &value) || !(value >= 0 && value <= full)) return std::nullopt;
    channels.push_back(value / full);
  }
  if (channels.size() < 3 || channels.size() > 4) return std::nullopt;
  return FromChannels(channels);
}

}  // namespace

absl::StatusOr<v1::Color> ParseCssColor(std::string_view css) {
  const std::string lowered = absl::AsciiStrToLower(std::string(css));
  absl::string_view text = absl::StripAsciiWhitespace(lowered);
  std::optional<v1::Color> color;
  std::string advice;
  if (absl::ConsumePrefix(&text, "#")) {
    color = ParseHex(text);
    advice = "; after # come 3, 4, 6 or 8 hexadecimal digits";
  } else if (absl::ConsumePrefix(&text, "rgb(") || absl::ConsumePrefix(&text, "rgba(")) {
    if (absl::ConsumeSuffix(&text, ")")) color = ParseArguments(text);
    advice = "; rgb() takes three numbers from 0 to 255, and perhaps an alpha from 0 to 1";
  } else if (text.find('(') != absl::string_view::npos || ParseHex(text)) {
    advice = "; write #rrggbb, rgb() or a CSS name";
  } else {
    wire::NearestName nearest{std::string(text)};
    for (const absl::string_view entry : absl::StrSplit(kColorNames, ' ', absl::SkipEmpty())) {
      const std::pair<std::string, absl::string_view> named = absl::StrSplit(entry, '#');
      if (named.first == text) return *ParseHex(named.second);
      nearest.Consider(named.first);
    }
    advice = nearest.Hint();
  }
  if (color) return *color;
  return absl::InvalidArgumentError(fmt::format("{} is not a colour{}", wire::Quoted(css), advice));
}

}  // namespace scenecast::scene_file
