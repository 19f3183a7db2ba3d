// The commands that start a server, and what to say when they fail.
#pragma once

#include <scenecast/test_server.h>

#include "client-sdk/src/setting.h"
#include "client-sdk/testing/src/process.h"

namespace scenecast::test {

// Options for its run command. podman's own limits for root can be above what the host allows.
std::vector<std::string> LimitsFor(const std::vector<std::string>& engine);

class Launch {
 public:
  // `where` is as in TestServerOptions. Nothing if it is an address.
  static absl::StatusOr<std::optional<Launch>> Of(const std::string& where);

  // The server stops when this command's input ends.
  Command Start(const TestServerOptions& options) const;
  // Where the host reaches a server that has said it listens on `announced`.
  absl::StatusOr<std::string> Address(const std::string& announced) const;
  void Signal(const Process& started, int signal) const;
  // It thaws the server when its input ends, since a frozen one would never see its own end.
  Command Thawer(const Process& started) const;
  // A container can outlive its engine's client.
  void Remove() const;
  // For a command that ended before the server listened.
  absl::Status Explain(const Outcome& outcome) const;

  bool container() const { return !engine_.empty(); }

 private:
  Outcome RunEngine(const std::vector<std::string>& arguments) const;

  // The program, or the image.
  std::string what_;
  std::vector<std::string> engine_;
  std::string container_name_;
};

}  // namespace scenecast::test
