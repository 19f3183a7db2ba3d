// A server for tests: a child process, a container, or one that is running already.
#pragma once

#include <csignal>

#include <scenecast/client.h>

namespace scenecast::test {

struct TestServerOptions {
  // For the server. One at an address takes none.
  std::vector<std::string> flags{};
  // One of these. Empty means $SCENECAST_TEST_SERVER, or else the first.
  // - process[:PROGRAM], by default scenecast-server from beside this program or from PATH
  // - container[:IMAGE], by default localhost/scenecast
  // - HOST:PORT
  std::string where{};
  // For the engine's run command, such as a volume or a GPU.
  std::vector<std::string> container_options{};
  // How long it may take to become healthy.
  std::chrono::milliseconds patience = std::chrono::seconds(60);
};

// One that this started has a free port of loopback, and stops when this goes or the program dies.
// Use it from one thread at a time.
class TestServer {
 public:
  // Returns once it is healthy. An error gives the cause, and what to do about it.
  static absl::StatusOr<TestServer> Start(const TestServerOptions& options = {});
  TestServer(TestServer&& other) noexcept;
  TestServer& operator=(TestServer&& other) noexcept;
  ~TestServer();

  const std::string& address() const { return address_; }
  // False for one at an address. The calls below then do nothing.
  bool started() const { return child_ != nullptr; }

  // OK unless it has ended with no call of Stop. The error says how.
  absl::Status status() const;
  std::string Log() const;
  // Of the server, or of the engine's client.
  int pid() const;
  // To play a server that crashes, or one that hangs.
  void Signal(int signal) const;
  void Freeze() const;
  void Thaw() const;
  // Returns its exit code, which is 128 and the signal's number if that killed it.
  int Stop(int signal = SIGTERM);
  bool stopped() const;

 private:
  struct Child;
  TestServer();

  std::unique_ptr<Child> child_;
  std::string address_;
};

}  // namespace scenecast::test
