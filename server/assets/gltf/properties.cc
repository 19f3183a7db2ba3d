#include "server/assets/gltf/properties.h"

#include <absl/strings/ascii.h>
#include <nlohmann/json.hpp>

#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

constexpr size_t kMostProperties = 1024;
constexpr size_t kLongestValue = 1024;

// Exporters write 3 and 3.0 alike.
std::string TextOfValue(const nlohmann::json& value) {
  if (value.is_string()) return wire::Shortened(value.get_ref<const std::string&>(), kLongestValue);
  return value.is_number_float() ? fmt::format("{}", value.get<double>()) : value.dump();
}

// Blender's panel of custom properties has no objects, so a string may hold JSON.
std::string JsonOfComponent(const nlohmann::json& value) {
  if (!value.is_string()) return value.dump();
  const std::string text(absl::StripAsciiWhitespace(value.get_ref<const std::string&>()));
  const bool is_json = text.starts_with('{') || text.starts_with('[') || text.starts_with('"') ||
                       text == "true" || text == "false";
  return is_json ? text : value.dump();
}

}  // namespace

void PropertyReader::Flatten(const std::string& name, const nlohmann::json& value, Found& found) {
  bytes_left_ -= static_cast<int64_t>(2 * sizeof(std::string) + name.size());
  if (found.size() == kMostProperties || name.size() > kLongestName || bytes_left_ < 0) {
    if (!std::exchange(warned_, true))
      Warn(document_.model,
           "some extras are too many or too deep, and are left out of the parts' properties");
    return;
  }
  const bool is_list =
      value.is_array() && value.size() <= kMostProperties &&
      std::all_of(value.begin(), value.end(), [](const auto& item) { return item.is_primitive(); });
  if (value.is_structured() && !is_list) {
    for (const auto& member : value.items()) {
      Flatten(name + "." + member.key(), member.value(), found);
      if (found.size() == kMostProperties || bytes_left_ < 0) break;
    }
    return;
  }
  std::vector<std::string> texts;
  std::transform(value.begin(), value.end(), std::back_inserter(texts), TextOfValue);
  std::string text = wire::Shortened(fmt::format("{}", fmt::join(texts, ", ")), kLongestValue);
  bytes_left_ -= std::ssize(text);
  found.try_emplace(name.empty() ? "extras" : name.substr(1), std::move(text));
}

Properties PropertyReader::Of(const Item& node) {
  const int64_t before = bytes_left_;
  Found found;
  if (const Item extras = node["extras"]) Flatten("", extras.json(), found);
  if (node["mesh"]) {
    if (const Item extras = document_.Find("meshes", node["mesh"])["extras"])
      Flatten("", extras.json(), found);
    // These name its morph targets.
    found.erase("targetNames");
  }
  if (!found.empty()) document_.ChargeModel(node, before - bytes_left_);
  return {found.begin(), found.end()};
}

Properties PropertyReader::ComponentsOf(const Item& node) {
  const Item extras = node["extras"];
  if (!extras || !extras.json().is_object()) return {};
  Properties components;
  for (const auto& member : extras.json().items()) {
    if (member.key() != "scenecast" && !member.key().starts_with("scenecast.")) continue;
    const auto& [name, json] =
        components.emplace_back(member.key(), JsonOfComponent(member.value()));
    document_.ChargeModel(node, 2 * sizeof(std::string) + name.size() + json.size());
  }
  return components;
}

}  // namespace scenecast::assets::gltf
