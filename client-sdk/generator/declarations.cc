#include "client-sdk/generator/declarations.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "wire/protocol/names.h"

namespace scenecast::generator {
namespace {

constexpr char kPreamble[] = R"(// The protocol's messages as plain structs. Generated from proto/.
//
// In an edit, a member that is left empty keeps its value in the scene.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <glm/gtc/quaternion.hpp>
#include <scenecast/optional_vector.h>
#include <scenecast/shorthands.h>

// GCC 12 warns of the alternatives that a moved variant does not hold.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace scenecast {
)";

template <typename Described>
std::string Comment(const Described* described, const char* indent) {
  google::protobuf::SourceLocation location;
  if (!described->GetSourceLocation(&location) || location.leading_comments.empty()) return "";
  location.leading_comments.pop_back();
  std::string text;
  for (const absl::string_view line : absl::StrSplit(location.leading_comments, '\n')) {
    text += fmt::format("{}//{}\n", indent, std::string(line));
  }
  return text;
}

std::string DeclareEnum(const EnumDescriptor* type) {
  std::string text = fmt::format("\n{}enum class {} {{\n", Comment(type, ""), type->name());
  for (int i = 0; i < type->value_count(); ++i) {
    std::string name = "k";
    for (const absl::string_view word : absl::StrSplit(wire::ShortName(type->value(i)), '_')) {
      name += absl::ascii_toupper(word.front()) + std::string(word.substr(1));
    }
    text += fmt::format("{}  {} = {},\n", Comment(type->value(i), "  "), name,
                        type->value(i)->number());
  }
  return text + "};\n";
}

std::string MemberType(const FieldDescriptor* field) {
  std::string value = ValueType(field);
  if (field->is_map()) return fmt::format("std::map<std::string, {}>", value);
  if (field->is_repeated()) return fmt::format("std::vector<{}>", value);
  if (!IsOptional(field)) return value;
  if (value == "Amount" || value == "Colors" || value == "Frames")
    return fmt::format("Optional{0}<{0}>", value);
  return fmt::format("{}<{}>", value.starts_with("glm::dvec") ? "OptionalVector" : "std::optional",
                     value);
}

std::string DeclareOneof(const google::protobuf::OneofDescriptor* oneof) {
  std::string comments = Comment(oneof, "  ");
  std::string cases;
  for (int i = 0; i < oneof->field_count(); ++i) {
    comments += Comment(oneof->field(i), "  ");
    cases += ", " + ValueType(oneof->field(i));
  }
  return fmt::format("{}  std::variant<std::monostate{}> {}{{}};\n", comments, cases,
                     oneof->name());
}

std::string DeclareStruct(const Descriptor* type) {
  std::string text = fmt::format("\n{}struct {} {{\n", Comment(type, ""), type->name());
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    if (field->real_containing_oneof() == nullptr) {
      text += fmt::format("{}  {} {}{{}};\n", Comment(field, "  "), MemberType(field),
                          MemberName(field));
    } else if (field->index_in_oneof() == 0) {
      text += DeclareOneof(field->real_containing_oneof());
    }
  }
  return text + fmt::format("\n  bool operator==(const {}&) const = default;\n}};\n", type->name());
}

}  // namespace

std::string TypesHeader(const Types& types) {
  std::string text = kPreamble;
  for (const EnumDescriptor* type : types.enums) text += DeclareEnum(type);
  for (const Descriptor* type : types.structs) text += DeclareStruct(type);
  return text + "\n}  // namespace scenecast\n\n#pragma GCC diagnostic pop\n";
}

}  // namespace scenecast::generator
