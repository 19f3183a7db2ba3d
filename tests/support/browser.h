// A page in headless Chromium, for tests of what it takes a fleet or a container to serve.
#pragma once

#include "client-sdk/testing/src/process.h"
#include "tests/support/samples.h"

namespace scenecast::test {

class BrowserPage {
 public:
  explicit BrowserPage(const std::string& url)
      : script_({{"node", SourcePath("tests/web/follow-page.mjs"), url}}) {}

  // Returns once the page is live with that revision on its screen, or has failed to be.
  bool Shows(uint64_t revision) {
    for (std::string line; !(line = script_.ReadLine().value_or("")).empty();) {
      if (line == "live " + std::to_string(revision)) return true;
    }
    return false;
  }
  std::string Log() const { return script_.Log(); }

 private:
  Process script_;
};

}  // namespace scenecast::test
