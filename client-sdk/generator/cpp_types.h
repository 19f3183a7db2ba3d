// How the protocol's types are spelled in the SDK.
#pragma once

#include <string>
#include <vector>

#include <google/protobuf/descriptor.h>

namespace scenecast::generator {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

// Each comes after those that it uses.
struct Types {
  std::vector<const EnumDescriptor*> enums;
  std::vector<const Descriptor*> structs;

  // Adds the message and all that it uses, but for those that glm or the standard library supply.
  void Add(const Descriptor* message);
};

// The type of one value of the field, without its optional, vector, map or variant.
std::string ValueType(const FieldDescriptor* field);

// The field's name, with an underscore after it if it is a keyword, as in protobuf's own classes.
std::string MemberName(const FieldDescriptor* field);

// Whether the member is a std::optional, or derives from one.
bool IsOptional(const FieldDescriptor* field);

}  // namespace scenecast::generator
