// What a failed call says beyond its code and its text.
#pragma once

#include <string>

#include <absl/status/status.h>

namespace scenecast {

// The server's stable reason, such as "NODE_NOT_FOUND". error.proto lists them. Empty for a failure
// that has none, such as an unreadable file or a server that cannot be reached.
std::string ErrorReason(const absl::Status& status);

// The path of the field at fault, such as "node.position.x", or empty.
std::string ErrorField(const absl::Status& status);

}  // namespace scenecast
