// Patches, as operation.proto defines them.
#pragma once

#include <string>
#include <vector>

#include <google/protobuf/message.h>

namespace scenecast::wire {

// Whether a patch replaces the field whole, as opposed to merging into it.
bool IsOneValue(const google::protobuf::FieldDescriptor* field);

// Turns `after` into the patch that changes a record from `before` to it, and returns the paths to
// clear with that patch. Both are a Node, a Material or a Scene's settings, as a client would write
// them. A field that has not changed is left out, unless the server needs it beside one that has.
std::vector<std::string> ReduceToPatch(const google::protobuf::Message& before,
                                       google::protobuf::Message& after);

// The paths to clear so that nothing is left of `before`.
std::vector<std::string> PathsToReplace(const google::protobuf::Message& before);

}  // namespace scenecast::wire
