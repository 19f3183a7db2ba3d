#include "tests/support/process.h"

#include <csignal>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace scenecast::test {
namespace {

// Empty at the end, or after `seconds` of silence.
std::string ReadSome(int file, size_t most, int seconds) {
  pollfd request{.fd = file, .events = POLLIN};
  std::string bytes(most, '\0');
  bytes.resize(poll(&request, 1, seconds * 1000) == 1
                   ? std::max<ssize_t>(0, read(file, bytes.data(), most))
                   : 0);
  return bytes;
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
  if (pipe2(ends, O_CLOEXEC) != 0) std::abort();
  // The child of a threaded program must not allocate.
  const std::vector<std::string> variables = EnvironmentWith(command.environment);
  const std::vector<char*> arguments = Pointers(command.arguments);
  const std::vector<char*> environment = Pointers(variables);
  pid_ = vfork();  // NOLINT(bugprone-*): fork would run the handlers that gRPC registers.
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDOUT_FILENO);
    dup2(err_, STDERR_FILENO);
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0)
      execvpe(arguments[0], arguments.data(), environment.data());
    _exit(127);
  }
  if (pid_ < 0) std::abort();
  close(ends[1]);
  out_ = ends[0];
}

Process::~Process() {
  if (pid_ > 0) {
    Signal(SIGTERM);
    Signal(SIGCONT);
    Wait();
  }
  close(out_);
  close(err_);
}

std::string Process::ReadLine() {
  std::string line;
  for (std::string byte; !(byte = ReadSome(out_, 1, 60)).empty() && byte != "\n";) line += byte;
  return line;
}

void Process::Signal(int signal) const {
  if (pid_ > 0) kill(pid_, signal);
}

void Process::Freeze() const {
  Signal(SIGSTOP);
  waitpid(pid_, nullptr, WUNTRACED);
}

Outcome Process::Wait() {
  Outcome outcome;
  for (std::string bytes; !(bytes = ReadSome(out_, 65536, 120)).empty();) outcome.out += bytes;
  if (pollfd ended{.fd = out_}; poll(&ended, 1, 0) == 0) Signal(SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, -1), &status, 0);
  outcome.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  outcome.err = Log();
  return outcome;
}

std::string Process::Log() const {
  std::string log(1 << 20, '\0');
  log.resize(std::max<ssize_t>(0, pread(err_, log.data(), log.size(), 0)));
  return log;
}

absl::StatusOr<ServerProcess> ServerProcess::Start(const std::vector<std::string>& flags) {
  constexpr std::string_view kReady = "listening on ";
  Command command{{Program("scenecast-server"), "--listen", "127.0.0.1:0"}, {"DISPLAY"}};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  auto process = std::make_unique<Process>(command);
  const std::string line = process->ReadLine();
  if (!line.starts_with(kReady))
    return absl::UnavailableError("the server did not start: " + line + process->Log());
  return ServerProcess{std::move(process), line.substr(kReady.size())};
}

}  // namespace scenecast::test
