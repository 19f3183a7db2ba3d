#include "server/components/parts/part_filter.h"

#include "absl/strings/ascii.h"
#include "scenecast/v1/parts.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

constexpr size_t kLongestPattern = 256;

const std::string* PropertyOf(const assets::ModelPart& part, const std::string& name) {
  const auto found =
      std::ranges::lower_bound(part.properties, name, {}, &assets::Properties::value_type::first);
  return found != part.properties.end() && found->first == name ? &found->second : nullptr;
}

// For a pattern such as "weel-*", among the first words of the names.
std::string NearestWord(const assets::Model& model, std::string_view pattern) {
  const auto first_word = [](std::string_view text) {
    return std::string(text.substr(0, text.find_first_of("*?-_ .0123456789")));
  };
  const std::string word = first_word(pattern);
  if (word.empty()) return "";
  wire::NearestName nearest(word);
  for (size_t i = 1; i < model.parts.size(); ++i) {
    if (first_word(model.parts[i].name) == word)
      return fmt::format("; did you mean {}?", wire::Quoted(model.parts[i].name));
    nearest.Consider(first_word(model.parts[i].name));
  }
  return nearest.Hint();
}

std::string NearestPart(const assets::Model& model, const std::string& name) {
  wire::NearestName nearest(name);
  for (size_t i = 1; i < model.parts.size(); ++i) nearest.Consider(model.parts[i].name);
  return nearest.Hint();
}

absl::Status CheckAnyHasValue(const assets::Model& model, const std::string& name,
                              const std::string& pattern) {
  std::set<std::string_view> values;
  for (const assets::ModelPart& part : model.parts) {
    if (const std::string* value = PropertyOf(part, name)) values.insert(*value);
  }
  wire::NearestName nearest(pattern);
  for (const std::string_view value : values) {
    if (MatchesPattern(pattern, value)) return absl::OkStatus();
    nearest.Consider(value);
  }
  return wire::FieldError(
      v1::REASON_PART_NOT_FOUND, fmt::format("properties[{}]", wire::Quoted(name)),
      fmt::format("is {}, but no part has that value{}", wire::Quoted(pattern), nearest.Hint()));
}

}  // namespace

bool MatchesPattern(std::string_view pattern, std::string_view text) {
  size_t in_pattern = 0;
  size_t in_text = 0;
  // Just after the last star, and the end of the text that it has taken so far.
  std::optional<std::pair<size_t, size_t>> star;
  const auto after_letter = [&](size_t at) {
    do ++at;
    while (at < text.size() && (text[at] & 0xc0) == 0x80);
    return at;
  };
  while (in_text < text.size()) {
    const bool more = in_pattern < pattern.size();
    if (more && pattern[in_pattern] == '*') {
      star = {++in_pattern, in_text};
    } else if (more && pattern[in_pattern] == '?') {
      ++in_pattern;
      in_text = after_letter(in_text);
    } else if (more &&
               absl::ascii_tolower(pattern[in_pattern]) == absl::ascii_tolower(text[in_text])) {
      ++in_pattern;
      ++in_text;
    } else if (star) {
      in_pattern = star->first;
      in_text = star->second = after_letter(star->second);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

std::vector<size_t> ChooseParts(const assets::Model& model, const v1::PartFilter& filter) {
  std::vector<size_t> parts(filter.names().empty() ? model.parts.size() - 1 : 0);
  std::iota(parts.begin(), parts.end(), 1);
  for (const std::string& name : filter.names()) {
    if (const auto found = model.parts_by_name.find(name); found != model.parts_by_name.end())
      parts.push_back(found->second);
  }
  if (!filter.names().empty()) std::ranges::sort(parts);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());

  const auto keep = [&](const auto& meets) {
    std::erase_if(parts, [&](size_t part) { return !meets(model.parts[part]); });
  };
  if (!filter.pattern().empty())
    keep(
        [&](const assets::ModelPart& part) { return MatchesPattern(filter.pattern(), part.name); });
  for (const auto& wanted : filter.properties()) {
    keep([&](const assets::ModelPart& part) {
      const std::string* value = PropertyOf(part, wanted.first);
      return value != nullptr && MatchesPattern(wanted.second, *value);
    });
  }
  if (const std::string within = "*" + filter.search() + "*"; !filter.search().empty()) {
    keep([&](const assets::ModelPart& part) {
      return MatchesPattern(within, part.name) ||
             std::ranges::any_of(part.properties, [&](const auto& property) {
               return MatchesPattern(within, property.second);
             });
    });
  }
  return parts;
}

absl::Status CheckFilterSize(const v1::PartFilter& filter) {
  RETURN_IF_ERROR(AtMost(8, "properties", filter.properties_size()));
  RETURN_IF_ERROR(AtMostBytes(kLongestPattern, "pattern", filter.pattern()));
  for (const auto& wanted : filter.properties())
    RETURN_IF_ERROR(AtMostBytes(kLongestPattern, "properties", wanted.second));
  return AtMostBytes(kLongestPattern, "search", filter.search());
}

absl::Status CheckFilter(const assets::Model& model, const v1::PartFilter& filter) {
  RETURN_IF_ERROR(CheckFilterSize(filter));
  for (const std::string& name : filter.names()) {
    if (!model.parts_by_name.contains(name))
      return wire::FieldError(v1::REASON_PART_NOT_FOUND, "names",
                              fmt::format("has {}, but the model has no such part{}",
                                          wire::Quoted(name), NearestPart(model, name)));
  }
  for (const auto& wanted : filter.properties()) {
    if (model.property_names.contains(wanted.first)) continue;
    wire::NearestName nearest(wanted.first);
    for (const std::string& name : model.property_names) nearest.Consider(name);
    return wire::FieldError(v1::REASON_PART_NOT_FOUND, "properties",
                            fmt::format("names {}, but no part has that property{}",
                                        wire::Quoted(wanted.first), nearest.Hint()));
  }
  return absl::OkStatus();
}

absl::Status CheckChoosesAny(const assets::Model& model, const v1::PartFilter& filter) {
  RETURN_IF_ERROR(CheckFilter(model, filter));
  if (!ChooseParts(model, filter).empty()) return absl::OkStatus();
  for (const auto& [name, pattern] : filter.properties())
    RETURN_IF_ERROR(CheckAnyHasValue(model, name, pattern));
  const bool searches = filter.pattern().empty();
  const std::string& text = searches ? filter.search() : filter.pattern();
  if (text.empty()) return wire::Error(v1::REASON_PART_NOT_FOUND, "no part meets all of it");
  return wire::FieldError(
      v1::REASON_PART_NOT_FOUND, searches ? "search" : "pattern",
      fmt::format("is {}, and chooses no part{}", wire::Quoted(text), NearestWord(model, text)));
}

}  // namespace scenecast::scene
