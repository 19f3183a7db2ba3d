// Merges a patch into a message by field presence, as operation.proto defines it.
#pragma once

#include <string>
#include <vector>

#include <google/protobuf/message.h>

namespace scenecast::scene {

// Returns the paths that it wrote, among them those of the oneof cases that it displaced.
std::vector<std::string> ApplyPatch(const google::protobuf::Message& patch,
                                    google::protobuf::Message& target);

}  // namespace scenecast::scene
