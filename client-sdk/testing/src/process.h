// Child processes.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace scenecast::test {

// The path of a program that lies beside the running one.
std::string Program(const std::string& name);

// How a child ends when this program dies.
enum class Tether {
  // It is killed, and also when the thread that started it ends.
  kSignal,
  // Its standard input ends.
  kInput,
};

struct Command {
  // The first is looked up on PATH if it has no slash.
  std::vector<std::string> arguments;
  // NAME=value sets a variable, and NAME alone removes it.
  std::vector<std::string> environment{};
  std::filesystem::path folder{};
  Tether tether = Tether::kSignal;
};

struct Outcome {
  // 128 and the signal's number if one killed it.
  int exit_code = 0;
  std::string out;
  std::string err;
};

// It is stopped when this goes.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  ~Process();

  // The next line of its output, without the newline. Empty at the end, and nothing after so long a
  // silence.
  std::optional<std::string> ReadLine(std::chrono::milliseconds patience = std::chrono::minutes(1));
  int pid() const { return pid_; }
  void Signal(int signal) const;
  // Returns once it has stopped. SIGCONT thaws it.
  void Freeze() const;
  // Its exit code, if it has ended.
  std::optional<int> Ended() const;
  // Kills it after so long a silence. Call it once.
  Outcome Wait(std::chrono::milliseconds patience = std::chrono::minutes(2));
  // Its standard error so far.
  std::string Log() const;

 private:
  int pid_ = -1;
  int in_ = -1;
  int out_ = -1;
  int err_ = -1;
};

inline Outcome Run(const Command& command) { return Process(command).Wait(); }

}  // namespace scenecast::test
