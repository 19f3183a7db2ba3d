// Child processes, for tests and benchmarks that drive the real programs.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::test {

// One of our programs, which lie beside the running one.
std::string Program(const std::string& name);

struct Command {
  // The first is looked up on PATH if it has no slash.
  std::vector<std::string> arguments;
  // NAME=value sets a variable, and NAME alone removes it.
  std::vector<std::string> environment{};
  std::filesystem::path folder{};
};

struct Outcome {
  // 128 and the signal's number if one killed it.
  int exit_code = 0;
  std::string out;
  std::string err;
};

// It is stopped when this goes, and killed if its parent dies.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  ~Process();

  // The next line of its output, without the newline. Empty at the end, or after a minute.
  std::string ReadLine();
  int pid() const { return pid_; }
  void Signal(int signal) const;
  // Returns once it has stopped. SIGCONT thaws it.
  void Freeze() const;
  // Kills it if its output has not ended within two minutes.
  Outcome Wait();
  // Its standard error so far.
  std::string Log() const;

 private:
  int pid_ = -1;
  int out_ = -1;
  int err_ = -1;
};

inline Outcome Run(const Command& command) { return Process(command).Wait(); }

// A scenecast-server on a free port of loopback.
struct ServerProcess {
  static absl::StatusOr<ServerProcess> Start(const std::vector<std::string>& flags = {});

  std::unique_ptr<Process> process;
  std::string address;
};

}  // namespace scenecast::test
