#include "server/render/shader_trial.h"

#include <csignal>
#include <cstring>
#include <iostream>
#include <optional>
#include <semaphore>

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/base/call/call_scope.h"
#include "server/base/time/time_source.h"
#include "server/render/filament/gl/driver_compiler.h"
#include "server/render/filament/gl/egl_context.h"
#include "wire/status/errors.h"

namespace scenecast::render {
namespace {

constexpr int kRefused = 3;
constexpr rlim_t kMostMemory = rlim_t{4} << 30;

absl::Status CannotStart(const std::string& cause) {
  return absl::UnavailableError("the shader compiler cannot start: " + cause);
}

absl::StatusOr<pid_t> Spawn(std::string device, int input, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  // A client's mistakes are not for the server's log.
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  std::string name = "scenecast-server";
  std::string flag = kShaderTrialFlag;
  const std::array<char*, 4> arguments = {name.data(), flag.data(), device.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return CannotStart(std::strerror(error));
  return child;
}

// Nothing if it has not ended by then, or the call is cancelled.
std::optional<std::string> ReadUntil(int pipe, Instant deadline) {
  std::string text;
  for (std::array<char, 4096> buffer{}; SteadyNow() < deadline && CheckCancelled().ok();) {
    pollfd wanted{.fd = pipe, .events = POLLIN};
    if (poll(&wanted, 1, /*timeout=*/50) <= 0) continue;
    const ssize_t count = TEMP_FAILURE_RETRY(read(pipe, buffer.data(), buffer.size()));
    if (count <= 0) return text;
    text.append(buffer.data(), count);
  }
  return std::nullopt;
}

}  // namespace

absl::Status TryShader(std::string_view text, const std::string& device, const Limits& limits) {
  static std::counting_semaphore<2> places(2);
  places.acquire();
  const int input = memfd_create("shader", MFD_CLOEXEC);
  std::array<int, 2> output = {-1, -1};
  const absl::Cleanup close_all = [&] {
    close(input);
    close(output[0]);
    places.release();
  };
  if (input < 0 || pwrite(input, text.data(), text.size(), 0) != std::ssize(text) ||
      pipe2(output.data(), O_CLOEXEC) != 0)
    return CannotStart(std::strerror(errno));
  const absl::StatusOr<pid_t> child = Spawn(device, input, output[1]);
  close(output[1]);
  RETURN_IF_ERROR(child.status());
  const std::optional<std::string> said =
      ReadUntil(output[0], SteadyNow() + std::chrono::milliseconds(limits.max_shader_milliseconds));
  if (!said) kill(*child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(*child, &status, 0));
  RETURN_IF_ERROR(CheckCancelled());
  if (!said) {
    return wire::Error(
        v1::REASON_LIMIT_EXCEEDED,
        fmt::format("the shader takes longer to compile than max_shader_milliseconds, {}",
                    limits.max_shader_milliseconds));
  }
  if (WIFSIGNALED(status))
    return absl::InvalidArgumentError(
        fmt::format("the compiler crashed on it ({})", strsignal(WTERMSIG(status))));
  if (WEXITSTATUS(status) == kRefused) return absl::InvalidArgumentError(*said);
  return WEXITSTATUS(status) == 0 ? absl::OkStatus() : CannotStart(*said);
}

int RunShaderTrial(const std::string& device, std::FILE* out) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const auto context = EglContext::Open(device);
  if (!context.ok() || !(*context)->Bind()) {
    fmt::print(out, "{}", std::string(context.status().message()));
    return 1;
  }
  const rlimit memory{kMostMemory, kMostMemory};
  setrlimit(RLIMIT_DATA, &memory);
  const absl::StatusOr<assets::ShaderCode> code =
      assets::ReadShader(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  const absl::Status status = code.ok() ? CompileWithDriver(*code) : code.status();
  (*context)->Unbind();
  fmt::print(out, "{}", std::string(status.message()));
  return status.ok() ? 0 : kRefused;
}

}  // namespace scenecast::render
