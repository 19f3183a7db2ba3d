#include "client-sdk/generator/conversions.h"

#include <set>

#include <fmt/core.h>

namespace scenecast::generator {
namespace {

// A statement that puts `value` into the field of `out`.
std::string Put(const FieldDescriptor* field, const std::string& value) {
  const std::string name = MemberName(field);
  if (field->is_map())
    return fmt::format("Convert({0}.second, (*out.mutable_{1}())[{0}.first]);", value, name);
  if (field->message_type() != nullptr) {
    return fmt::format("Convert({}, *out.{}_{}());", value,
                       field->is_repeated() ? "add" : "mutable", name);
  }
  const std::string cast =
      field->enum_type() == nullptr ? "" : fmt::format("static_cast<v1::{}>", ValueType(field));
  return fmt::format("out.{}_{}({}({}));", field->is_repeated() ? "add" : "set", name, cast, value);
}

std::string FieldToProto(const FieldDescriptor* field) {
  const std::string member = "in." + MemberName(field);
  if (const auto* oneof = field->real_containing_oneof()) {
    return fmt::format("if (const auto* item = std::get_if<{}>(&in.{})) {}",
                       field->index_in_oneof() + 1, oneof->name(), Put(field, "*item"));
  }
  if (field->is_repeated())
    return fmt::format("for (const auto& item : {}) {}", member, Put(field, "item"));
  // The server converts only an asset that has none.
  if (ValueType(field) == "Conversion")
    return fmt::format("if ({} != Conversion()) {}", member, Put(field, member));
  return IsOptional(field) ? fmt::format("if ({}) {}", member, Put(field, "*" + member))
                           : Put(field, member);
}

std::string FieldFromProto(const FieldDescriptor* field) {
  const std::string name = MemberName(field);
  if (field->is_repeated()) {
    return fmt::format("for (const auto& item : in.{}()) Convert({});", name,
                       field->is_map() ? fmt::format("item.second, out.{}[item.first]", name)
                                       : fmt::format("item, out.{}.emplace_back()", name));
  }
  std::string target = name + (IsOptional(field) ? ".emplace()" : "");
  if (const auto* oneof = field->real_containing_oneof()) {
    target = fmt::format("{}.emplace<{}>()", oneof->name(), field->index_in_oneof() + 1);
  }
  return fmt::format("{}Convert(in.{}(), out.{});",
                     field->has_presence() ? fmt::format("if (in.has_{}()) ", name) : "", name,
                     target);
}

std::string Signature(const Descriptor* type, bool to_proto) {
  return fmt::format("void Convert({3}const {1}{0}& in, {3}{2}{0}& out)", type->name(),
                     to_proto ? "" : "v1::", to_proto ? "v1::" : "",
                     type->field_count() == 0 ? "[[maybe_unused]] " : "");
}

}  // namespace

std::string ConversionsHeader(const Types& types) {
  std::set<std::string> files;
  std::string declarations;
  for (const Descriptor* type : types.structs) {
    const std::string& file = type->file()->name();
    files.insert(file.substr(0, file.rfind('.')));
    declarations += fmt::format("{};\n{};\n", Signature(type, true), Signature(type, false));
  }
  std::string text =
      "// Generated from proto/. Each function adds to what `out` holds.\n#pragma once\n\n";
  for (const std::string& file : files) text += fmt::format("#include \"{}.pb.h\"\n", file);
  return fmt::format(
      "{}#include \"client-sdk/src/value_conversions.h\"\n#include \"scenecast/types.h\"\n\n"
      "namespace scenecast {{\n\n{}\n}}  // namespace scenecast\n",
      text, declarations);
}

std::string ConversionsSource(const Types& types) {
  std::string text =
      "// Generated from proto/.\n#include \"conversions.h\"\n\nnamespace scenecast {\n";
  for (const Descriptor* type : types.structs) {
    for (const bool to_proto : {true, false}) {
      text += fmt::format("\n{} {{\n", Signature(type, to_proto));
      for (int i = 0; i < type->field_count(); ++i) {
        text += fmt::format("  {}\n", (to_proto ? FieldToProto : FieldFromProto)(type->field(i)));
      }
      text += "}\n";
    }
  }
  return text + "\n}  // namespace scenecast\n";
}

}  // namespace scenecast::generator
