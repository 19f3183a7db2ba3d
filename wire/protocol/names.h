// The names that people use for the protocol's enum values.
#pragma once

#include <string>

#include <absl/strings/ascii.h>
#include <google/protobuf/descriptor.h>

namespace scenecast::wire {

// LIGHT_TYPE_SPOT gives "spot". Every enum's first value is its prefix and UNSPECIFIED.
inline std::string ShortName(const google::protobuf::EnumValueDescriptor* value) {
  const size_t prefix = value->type()->value(0)->name().rfind('_') + 1;
  return absl::AsciiStrToLower(value->name().substr(prefix));
}

}  // namespace scenecast::wire
