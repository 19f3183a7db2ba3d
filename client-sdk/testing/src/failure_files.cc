#include "client-sdk/testing/src/failure_files.h"

#include <gtest/gtest.h>

#include "client-sdk/src/setting.h"

namespace scenecast::test {

std::string SaveFailure(const std::string& name, const Image& image) {
  const std::string chosen = Setting("SCENECAST_TEST_OUTPUT");
  std::error_code ignored;
  std::filesystem::path folder =
      std::filesystem::absolute(chosen.empty() ? "scenecast-failures" : chosen, ignored);
  if (const auto* test = ::testing::UnitTest::GetInstance()->current_test_info()) {
    std::string title = std::string(test->test_suite_name()) + "." + test->name();
    std::ranges::replace(title, '/', '-');
    folder /= title;
  }
  std::filesystem::create_directories(folder, ignored);
  const std::filesystem::path path = folder / (name + ".png");
  const absl::Status saved = image.SavePng(path);
  return saved.ok() ? path.string() : "not saved: " + std::string(saved.message());
}

}  // namespace scenecast::test
