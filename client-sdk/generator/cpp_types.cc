#include "client-sdk/generator/cpp_types.h"

#include <algorithm>
#include <map>

namespace scenecast::generator {
namespace {

// src/value_conversions.h converts these.
const std::map<std::string, std::string>& SuppliedTypes() {
  static const std::map<std::string, std::string> kTypes = {
      {"Vec2", "glm::dvec2"},
      {"Vec3", "glm::dvec3"},
      {"Quat", "glm::dquat"},
      {"Timestamp", "std::chrono::system_clock::time_point"}};
  return kTypes;
}

const FieldDescriptor* ValueField(const FieldDescriptor* field) {
  return field->is_map() ? field->message_type()->map_value() : field;
}

}  // namespace

void Types::Add(const Descriptor* message) {
  if (SuppliedTypes().contains(message->name()) || std::ranges::count(structs, message) > 0) return;
  for (int i = 0; i < message->field_count(); ++i) {
    const FieldDescriptor* field = ValueField(message->field(i));
    // A message may have a list of its own kind.
    if (field->message_type() != nullptr && field->message_type() != message)
      Add(field->message_type());
    if (field->enum_type() != nullptr && std::ranges::count(enums, field->enum_type()) == 0) {
      enums.push_back(field->enum_type());
    }
  }
  structs.push_back(message);
}

std::string ValueType(const FieldDescriptor* field) {
  field = ValueField(field);
  if (field->enum_type() != nullptr) return field->enum_type()->name();
  if (field->message_type() != nullptr) {
    const auto supplied = SuppliedTypes().find(field->message_type()->name());
    return supplied == SuppliedTypes().end() ? field->message_type()->name() : supplied->second;
  }
  const std::string name = field->cpp_type_name();
  if (name == "string") return "std::string";
  return name.find("int") == std::string::npos ? name : name + "_t";
}

std::string MemberName(const FieldDescriptor* field) {
  return field->name() == "union" ? "union_" : field->name();
}

bool IsOptional(const FieldDescriptor* field) {
  if (!field->has_presence() || field->real_containing_oneof() != nullptr) return false;
  // These mean the same absent as zero.
  const Descriptor* message = field->message_type();
  return message == nullptr || (message->name() != "Position" && message->name() != "Timestamp" &&
                                message->name() != "Conversion");
}

}  // namespace scenecast::generator
