// Our own programs, as child processes.
#pragma once

#include <scenecast/test_server.h>

#include "client-sdk/testing/src/process.h"

namespace scenecast::test {

// For what needs this machine's files or ports, whatever $SCENECAST_TEST_SERVER says.
inline absl::StatusOr<TestServer> StartProcess(const std::vector<std::string>& flags = {}) {
  return TestServer::Start({.flags = flags, .where = "process"});
}

}  // namespace scenecast::test
