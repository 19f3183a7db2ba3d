// Early returns for absl::Status and absl::StatusOr.
#pragma once

#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#define RETURN_IF_ERROR(...)                                                     \
  do {                                                                           \
    if (absl::Status scenecast_status = (__VA_ARGS__); !scenecast_status.ok()) { \
      return scenecast_status;                                                   \
    }                                                                            \
  } while (false)

#define SCENECAST_PASTE_TOKENS(a, b) a##b
#define SCENECAST_PASTE(a, b) SCENECAST_PASTE_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SCENECAST_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                          \
  if (!result.ok()) return std::move(result).status();  \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define ASSIGN_OR_RETURN(target, ...) \
  SCENECAST_ASSIGN_OR_RETURN(SCENECAST_PASTE(result_, __LINE__), target, __VA_ARGS__)
