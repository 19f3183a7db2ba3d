// The messages that scene files may write as something shorter than an object.
#pragma once

#include <optional>

#include <google/protobuf/descriptor.h>

#include "wire/scene_file/json.h"

namespace scenecast::scene_file {

// Whether a message is a vector or a colour, which is written as the list of its fields.
bool IsListOfNumbers(const google::protobuf::Descriptor* type);

// Whether a message is an Amount, Colors or Frames.
bool HasShorthands(const google::protobuf::Descriptor* type);

// The object that a value stands for, in such a message. Nothing if it is no form of an Amount; the
// others leave a mistake for the reader to find.
std::optional<Json> Expanded(const Json& value, const google::protobuf::Descriptor* type);

// The member that a string stands for, where it is given in place of the whole object. Null if
// none.
const char* MainMemberOf(const google::protobuf::Descriptor* type);

}  // namespace scenecast::scene_file
