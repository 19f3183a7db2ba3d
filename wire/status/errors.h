// Statuses that carry the protocol's reason, operation and field beside their code and text.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <fmt/core.h>

#include "scenecast/v1/error.pb.h"
#include "wire/status/status_macros.h"

namespace scenecast::wire {

// A failure with the canonical code of `reason`.
absl::Status Error(v1::Reason reason, const std::string& message);

// A failure of one field. Its text is the field's path, a space, and `problem`.
absl::Status FieldError(v1::Reason reason, const std::string& field, const std::string& problem);

// These add to a failure on its way out of nested messages, and leave an OK status alone.
absl::Status InField(std::string_view outer_field, const absl::Status& status);
absl::Status InContext(std::string_view context, const absl::Status& status);
absl::Status InOperation(uint32_t index, std::string_view label, const absl::Status& status);

v1::Error ToError(const absl::Status& status);
absl::Status FromError(const v1::Error& error);

// Such as "NOT_FINITE". Empty for a status with no reason that this build knows.
std::string ReasonName(const absl::Status& status);

bool IsUtf8(std::string_view text);

// `text` in quotes, escaped and cut short: status text shares 8 KiB with the other trailers.
std::string Quoted(std::string_view text);

// At most `bytes` of `text`, ending on a whole UTF-8 character, with "..." if any was dropped.
std::string Shortened(std::string_view text, size_t bytes);

}  // namespace scenecast::wire
