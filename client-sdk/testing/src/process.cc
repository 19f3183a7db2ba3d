#include "client-sdk/testing/src/process.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace scenecast::test {
namespace {

// Empty at the end, and nothing after so long a silence.
std::optional<std::string> ReadSome(int file, size_t most, std::chrono::milliseconds patience) {
  pollfd request{.fd = file, .events = POLLIN};
  const auto milliseconds = static_cast<int>(std::min<int64_t>(patience.count(), INT32_MAX));
  if (TEMP_FAILURE_RETRY(poll(&request, 1, milliseconds)) != 1) return std::nullopt;
  std::string bytes(most, '\0');
  bytes.resize(std::max<ssize_t>(0, read(file, bytes.data(), most)));
  return bytes;
}

std::optional<int> ExitCode(int pid, int options) {
  siginfo_t info{};
  if (pid <= 0 || TEMP_FAILURE_RETRY(waitid(P_PID, pid, &info, WEXITED | options)) != 0 ||
      info.si_pid == 0)
    return std::nullopt;
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

std::vector<std::string> EnvironmentWith(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + "=";
    std::erase_if(variables,
                  [&](const std::string& variable) { return variable.starts_with(prefix); });
    if (change.starts_with(prefix)) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = const_cast<char*>(strings[i].c_str());
  return pointers;
}

}  // namespace

std::string Program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

Process::Process(const Command& command) : err_(memfd_create("stderr", MFD_CLOEXEC)) {
  int ends[2];
  int input[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || pipe2(input, O_CLOEXEC) != 0) std::abort();
  // The child of a threaded program must not allocate.
  const std::vector<std::string> variables = EnvironmentWith(command.environment);
  const std::vector<char*> arguments = Pointers(command.arguments);
  const std::vector<char*> environment = Pointers(variables);
  pid_ = vfork();  // NOLINT(bugprone-*): fork would run the handlers that gRPC registers.
  if (pid_ == 0) {
    if (command.tether == Tether::kSignal) prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (command.tether == Tether::kInput) dup2(input[0], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    dup2(err_, STDERR_FILENO);
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0)
      execvpe(arguments[0], arguments.data(), environment.data());
    _exit(127);
  }
  if (pid_ < 0) std::abort();
  close(ends[1]);
  close(input[0]);
  in_ = input[1];
  out_ = ends[0];
}

Process::~Process() {
  if (pid_ > 0) {
    Signal(SIGTERM);
    Signal(SIGCONT);
    Wait();
  }
  close(in_);
  close(out_);
  close(err_);
}

std::optional<std::string> Process::ReadLine(std::chrono::milliseconds patience) {
  std::string line;
  while (const std::optional<std::string> byte = ReadSome(out_, 1, patience)) {
    if (byte->empty() || *byte == "\n") return line;
    line += *byte;
  }
  return std::nullopt;
}

void Process::Signal(int signal) const {
  if (pid_ > 0) kill(pid_, signal);
}

void Process::Freeze() const {
  Signal(SIGSTOP);
  waitpid(pid_, nullptr, WUNTRACED);
}

std::optional<int> Process::Ended() const { return ExitCode(pid_, WNOHANG | WNOWAIT); }

Outcome Process::Wait(std::chrono::milliseconds patience) {
  Outcome outcome;
  std::optional<std::string> bytes;
  while ((bytes = ReadSome(out_, 65536, patience)) && !bytes->empty()) outcome.out += *bytes;
  if (!bytes) Signal(SIGKILL);
  outcome.exit_code = ExitCode(std::exchange(pid_, -1), 0).value_or(-1);
  outcome.err = Log();
  return outcome;
}

std::string Process::Log() const {
  struct stat file {};
  std::string log(fstat(err_, &file) == 0 ? file.st_size : 0, '\0');
  log.resize(std::max<ssize_t>(0, pread(err_, log.data(), log.size(), 0)));
  return log;
}

}  // namespace scenecast::test
