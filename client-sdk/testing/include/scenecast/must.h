// For a call that a test cannot go on without. A failure throws, which GoogleTest reports.
#pragma once

#include <stdexcept>

#include <absl/status/statusor.h>

namespace scenecast::test {

inline void Must(const absl::Status& status) {
  if (!status.ok())
    throw std::runtime_error(status.ToString(absl::StatusToStringMode::kWithNoExtraData));
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

}  // namespace scenecast::test
