// The command line, against a server.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/programs.h"

namespace scenecast::test {

inline Outcome TryCli(const std::string& address, std::vector<std::string> words,
                      const std::filesystem::path& folder = {}) {
  words.insert(words.begin(), Program("scenecast"));
  return Run({std::move(words), {"SCENECAST_SERVER=" + address}, folder});
}

// It must succeed. Returns its output.
inline std::string RunCli(const std::string& address, std::vector<std::string> words,
                          const std::filesystem::path& folder = {}) {
  const Outcome outcome = TryCli(address, std::move(words), folder);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

}  // namespace scenecast::test
