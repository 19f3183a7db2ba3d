#include "server/scheduler/worker_process.h"

#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wire/status/errors.h"

namespace scenecast::scheduler {
namespace {

// Returns the error number. `sockets` are the worker's ends.
int Spawn(const std::array<int, 2>& sockets, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // By way of two numbers that neither has, since each may have the other's place.
  const int spare = std::max({sockets[0], sockets[1], ipc::kBlobSocket}) + 1;
  posix_spawn_file_actions_adddup2(&actions, sockets[1], spare);
  posix_spawn_file_actions_adddup2(&actions, sockets[0], ipc::kJobSocket);
  posix_spawn_file_actions_adddup2(&actions, spare, ipc::kBlobSocket);
  posix_spawn_file_actions_addclosefrom_np(&actions, ipc::kBlobSocket + 1);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Whoever reads the server's output must see it end when the server does.
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // Ctrl-C reaches it too, but it must finish the stills that the stopping server waits for.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::string name = "scenecast-server";
  std::string flag = ipc::kWorkerFlag;
  const std::array<char*, 3> arguments = {name.data(), flag.data(), nullptr};
  const int error =
      posix_spawn(&pid, "/proc/self/exe", &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

uint64_t PrivateBytesOf(pid_t process) {
  uint64_t all = 0;
  uint64_t resident = 0;
  uint64_t shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> all >> resident >> shared;
  return (resident - shared) * sysconf(_SC_PAGE_SIZE);
}

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start() {
  std::array<int, 2> jobs = {-1, -1};
  std::array<int, 2> blobs = {-1, -1};
  const absl::Cleanup close_all = [&] {
    for (const int socket : {jobs[0], jobs[1], blobs[0], blobs[1]}) close(socket);
  };
  const auto open = [](std::array<int, 2>& ends) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  };
  pid_t pid = 0;
  if (const int error = open(jobs) && open(blobs) ? Spawn({jobs[1], blobs[1]}, pid) : errno)
    return absl::UnavailableError(std::string("a render worker cannot start: ") +
                                  std::strerror(error));
  return std::make_unique<WorkerProcess>(pid, std::exchange(jobs[0], -1),
                                         std::exchange(blobs[0], -1));
}

void WorkerProcess::SetPaused(bool paused) const { kill(pid_, paused ? SIGSTOP : SIGCONT); }

Seconds WorkerProcess::processor_time() const {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid_, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

absl::Status WorkerProcess::Stop() const {
  kill(pid_, SIGKILL);
  jobs.Shutdown();
  blobs.Shutdown();
  int status = 0;
  // One that is stuck in its driver cannot die.
  for (const Instant last = After(SteadyNow(), 2); waitpid(pid_, &status, WNOHANG) == 0;) {
    if (SteadyNow() > last) return absl::InternalError("the worker is stuck in its driver");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (WIFSIGNALED(status))
    return absl::InternalError(fmt::format("the worker died ({})", strsignal(WTERMSIG(status))));
  if (WEXITSTATUS(status) == ipc::kOutOfMemory)
    return wire::Error(v1::REASON_LIMIT_EXCEEDED,
                       "the picture needs more memory than its render worker can get");
  return absl::InternalError(fmt::format("the worker exited with {}", WEXITSTATUS(status)));
}

}  // namespace scenecast::scheduler
