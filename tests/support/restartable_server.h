// A server with a data directory, behind a proxy whose address outlives it.
#pragma once

#include <csignal>

#include <scenecast/scenecast.h>

#include "tests/support/eventually.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/proxy.h"
#include "tests/support/samples.h"

namespace scenecast::test {

class RestartableServerTest : public testing::Test {
 protected:
  void TearDown() override {
    network.SetDown(true);
    EXPECT_EQ(server.Stop(), 0);
    if (HasFailure()) std::cout << "The server's log:\n" << server.Log();
  }

  TestServer Start() const {
    return Must(StartProcess({"--data-dir", folder.path() / "data", "--snapshot-after-bytes",
                              "1000", "--presence-grace-seconds", "2"}));
  }

  // Returns the exit code.
  int Restart(int signal) {
    const int code = server.Stop(signal);
    // Its port is free now, and another test's server could get it.
    network.SetDown(true);
    server = Start();
    network.SetServer(server.address());
    network.SetDown(false);
    return code;
  }

  // Each is a client of its own.
  RemoteScene Enter(const std::string& author = "tester", const std::string& name = "test") const {
    return Must(
        Must(Client::Connect({.address = network.address(), .author = author})).OpenScene(name));
  }
  RemoteScene EnterDirectly() const {
    return Must(Must(Client::Connect({.address = server.address()})).OpenScene("test"));
  }

  const Scratch folder{};
  TestServer server = Start();
  Proxy network{server.address()};
};

}  // namespace scenecast::test
