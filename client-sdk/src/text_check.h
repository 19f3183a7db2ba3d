// A server cannot even parse a message whose strings are not UTF-8, so the client must say so.
#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

namespace scenecast {

// INVALID_VALUE, naming the field, at any depth.
absl::Status CheckText(const google::protobuf::Message& message);

}  // namespace scenecast
