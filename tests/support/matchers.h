// Assertions about absl::Status and absl::StatusOr.
#pragma once

#include <absl/status/statusor.h>
#include <gmock/gmock.h>
#include <scenecast/errors.h>
#include <scenecast/must.h>

#include "wire/status/status_macros.h"

namespace scenecast::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

inline testing::AssertionResult IsOk(const absl::Status& status) {
  return status.ok() ? testing::AssertionSuccess() : testing::AssertionFailure() << status;
}

// A failure with this reason, which is empty for one of the client's own, and this in its text.
inline testing::AssertionResult Fails(const absl::Status& status, const std::string& reason,
                                      const std::string& text) {
  if (!status.ok() && ErrorReason(status) == reason &&
      std::string(status.message()).find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "wanted " << reason << " with \"" << text << "\", but got " << ErrorReason(status)
         << " with \"" << status.message() << "\"";
}

}  // namespace scenecast::test

#define ASSERT_OK(...) \
  ASSERT_TRUE(::scenecast::test::IsOk(::scenecast::test::StatusOf(__VA_ARGS__)))
#define EXPECT_OK(...) \
  EXPECT_TRUE(::scenecast::test::IsOk(::scenecast::test::StatusOf(__VA_ARGS__)))
#define EXPECT_FAILS(result, reason, text) \
  EXPECT_TRUE(::scenecast::test::Fails(::scenecast::test::StatusOf(result), reason, text))
