// FormatScene.

#include <cmath>

#include <fmt/format.h>
#include <google/protobuf/text_format.h>
#include <nlohmann/json.hpp>
#include <scenecast/color.h>
#include <scenecast/scene_file.h>

#include "conversions.h"
#include "wire/protocol/names.h"
#include "wire/scene_file/reader.h"
#include "wire/scene_file/shorthands.h"

namespace scenecast {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
// Formatted values, by key.
using Members = std::map<std::string, std::string>;

constexpr size_t kLongestInline = 90;

std::string String(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// On one line if it is short, and otherwise with a member on each.
std::string Object(const Members& members, bool may_inline = true) {
  std::vector<std::string> entries;
  for (const auto& [key, value] : members) entries.push_back(String(key) + ": " + value);
  std::string line = fmt::format("{{{}}}", fmt::join(entries, ", "));
  if (members.empty() ||
      (may_inline && line.size() <= kLongestInline && line.find('\n') == std::string::npos))
    return line;
  std::string text = "{\n  ";
  for (const char c : fmt::format("{}", fmt::join(entries, ",\n"))) {
    text += c;
    if (c == '\n') text += "  ";
  }
  return text + "\n}";
}

// Empty if hexadecimal digits would lose some of it.
std::string HexColor(const v1::Color& color) {
  std::string hex = "#";
  for (const float channel : {color.r(), color.g(), color.b()})
    hex += fmt::format("{:02x}", std::lround(channel * 255));
  if (color.has_a() && color.a() != 1) hex += fmt::format("{:02x}", std::lround(color.a() * 255));
  auto wanted = Converted<Color>(color);
  if (wanted.a == 1) wanted.a.reset();
  const absl::StatusOr<Color> parsed = ParseColor(hex);
  return parsed.ok() && *parsed == wanted ? hex : "";
}

std::string FormatMessage(const Message& message);

// `index` is -1 for a field that is not repeated.
std::string FormatValue(const Message& message, const FieldDescriptor* field, int index) {
  const auto& r = *message.GetReflection();
  const bool single = index < 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return FormatMessage(single ? r.GetMessage(message, field)
                                  : r.GetRepeatedMessage(message, field, index));
    case FieldDescriptor::CPPTYPE_STRING:
      return String(single ? r.GetString(message, field)
                           : r.GetRepeatedString(message, field, index));
    case FieldDescriptor::CPPTYPE_ENUM:
      return String(wire::ShortName(single ? r.GetEnum(message, field)
                                           : r.GetRepeatedEnum(message, field, index)));
    case FieldDescriptor::CPPTYPE_FLOAT: {
      const float number =
          single ? r.GetFloat(message, field) : r.GetRepeatedFloat(message, field, index);
      return std::isnan(number) ? "null" : fmt::to_string(number);
    }
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return fmt::to_string(single ? r.GetDouble(message, field)
                                   : r.GetRepeatedDouble(message, field, index));
    default: {
      // Integers and bools are spelled the same in text format.
      std::string text;
      google::protobuf::TextFormat::PrintFieldValueToString(message, field, index, &text);
      return text;
    }
  }
}

std::string FormatField(const Message& message, const FieldDescriptor* field) {
  if (!field->is_repeated()) return FormatValue(message, field, -1);
  const auto& reflection = *message.GetReflection();
  Members members;
  std::vector<std::string> items;
  for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
    if (field->is_map()) {
      const Message& entry = reflection.GetRepeatedMessage(message, field, i);
      members[entry.GetReflection()->GetString(entry, field->message_type()->map_key())] =
          FormatValue(entry, field->message_type()->map_value(), -1);
    } else {
      items.push_back(FormatValue(message, field, i));
    }
  }
  return field->is_map() ? Object(members) : fmt::format("[{}]", fmt::join(items, ", "));
}

Members MembersOf(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  Members members;
  for (const FieldDescriptor* field : fields)
    members[field->json_name()] = FormatField(message, field);
  return members;
}

std::string FormatMessage(const Message& message) {
  if (const auto* asset = dynamic_cast<const v1::Asset*>(&message)) {
    return asset->files().empty() && !asset->has_conversion()
               ? String(std::string(scene_file::kDigestPrefix) + asset->sha256())
               : Object(MembersOf(message));
  }
  if (const auto* color = dynamic_cast<const v1::Color*>(&message)) {
    if (const std::string hex = HexColor(*color); !hex.empty()) return String(hex);
  }
  const auto* type = message.GetDescriptor();
  if (!scene_file::IsListOfNumbers(type)) {
    Members members = MembersOf(message);
    if (type == v1::Amount::descriptor() && members.size() == 1 && members.contains("value"))
      return members["value"];
    if (type == v1::Amount::descriptor() && members.size() == 2 && members.contains("min") &&
        members.contains("max")) {
      return fmt::format("[{}, {}]", members["min"], members["max"]);
    }
    return Object(members);
  }
  std::vector<std::string> numbers;
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    if (!field->has_presence() || message.GetReflection()->HasField(message, field)) {
      numbers.push_back(FormatValue(message, field, -1));
    }
  }
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

}  // namespace

std::string FormatScene(const Scene& scene) {
  return Object(MembersOf(Converted<v1::Scene>(scene)), /*may_inline=*/false) + "\n";
}

}  // namespace scenecast
