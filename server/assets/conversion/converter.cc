#include "server/assets/conversion/converter.h"

#include <csignal>
#include <filesystem>
#include <thread>

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "server/base/call/call_scope.h"
#include "server/base/time/time_source.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace {

absl::Status CannotConvert(int error) {
  return absl::UnavailableError(std::string("the converter cannot start: ") + std::strerror(error));
}

// It gets no environment, which may hold the database's password, and no other descriptor.
absl::StatusOr<pid_t> SpawnConverter(Converter::Job job, int request, int answer) {
  const bool step = job == Converter::Job::kStep;
  std::error_code ignored;
  const char* name = step                            ? "scenecast-convert-step"
                     : job == Converter::Job::kSolid ? "scenecast-convert-solid"
                                                     : "scenecast-convert";
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
  std::string kind = job == Converter::Job::kImage ? "image" : "model";
  if (job == Converter::Job::kSound) kind = "sound";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, request, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, answer, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  const std::array<char*, 3> arguments = {program.data(), kind.data(), nullptr};
  const std::array<char*, 1> environment = {nullptr};
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) {
    return absl::AbortedError(
        step ? "it is a STEP file, and this server lacks the package scenecast-step"
             : fmt::format("it needs the program {}, which is not beside the server", name));
  }
  if (error != 0) return CannotConvert(error);
  return pid;
}

absl::Status AwaitConverter(pid_t pid, const Limits& limits) {
  const Instant start = SteadyNow();
  int status = 0;
  for (std::chrono::milliseconds pause(1); waitpid(pid, &status, WNOHANG) == 0;
       pause += std::chrono::milliseconds(pause.count() < 10 ? 1 : 0)) {
    absl::Status stop = CheckCancelled();
    stop.Update(CheckLimit(limits, &Limits::max_conversion_seconds,
                           std::chrono::ceil<std::chrono::seconds>(SteadyNow() - start).count(),
                           "or more seconds to convert it"));
    if (!stop.ok()) {
      kill(pid, SIGKILL);
      waitpid(pid, &status, 0);
      return stop;
    }
    std::this_thread::sleep_for(pause);
  }
  if (WIFSIGNALED(status))
    return absl::AbortedError(
        fmt::format("the converter crashed on it ({})", strsignal(WTERMSIG(status))));
  if (WEXITSTATUS(status) == kConverterOutOfMemory)
    return CheckLimit(limits, &Limits::max_conversion_memory_bytes,
                      limits.max_conversion_memory_bytes + 1, "or more bytes to convert it");
  if (WEXITSTATUS(status) != 0)
    return absl::AbortedError(fmt::format("the converter exited with {}", WEXITSTATUS(status)));
  return absl::OkStatus();
}

absl::StatusOr<Converter::Answer> ReadAnswer(int descriptor) {
  const auto size = static_cast<size_t>(lseek(descriptor, 0, SEEK_END));
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const absl::Status garbled = absl::AbortedError("the converter's answer is garbled");
  if (bytes == MAP_FAILED) return garbled;
  std::shared_ptr<void> owner(bytes, [size](void* start) { munmap(start, size); });
  std::optional<ConverterMessage> message =
      ConverterMessage::Parse({static_cast<const char*>(bytes), size});
  if (!message || !std::ranges::all_of(message->files,
                                       [](const auto& file) { return wire::IsUtf8(file.first); }))
    return garbled;
  if (message->head == kConverted) return Converter::Answer{*std::move(message), std::move(owner)};
  // A library's message may quote any bytes of the file.
  std::string cause = wire::Shortened(message->file, 600);
  const bool text = wire::IsUtf8(cause);
  std::ranges::replace_if(
      cause, [&](unsigned char c) { return c < ' ' || c == 127 || (c > 127 && !text); }, ' ');
  return message->head == kOverALimit ? wire::Error(v1::REASON_LIMIT_EXCEEDED, cause)
                                      : absl::InvalidArgumentError(cause);
}

}  // namespace

absl::StatusOr<std::shared_ptr<void>> Converter::TakeTurn() {
  const std::string& client = CurrentCall().client;
  for (;;) {
    RETURN_IF_ERROR(CheckCancelled());
    std::unique_lock lock(mutex_);
    if (!turn_ended_.wait_for(lock, std::chrono::milliseconds(50), [&] {
          return clients_.size() < limits_.max_conversions && !clients_.contains(client);
        }))
      continue;
    return std::shared_ptr<void>(nullptr, [this, entry = clients_.insert(client).first](void*) {
      const std::lock_guard ending(mutex_);
      clients_.erase(entry);
      turn_ended_.notify_all();
    });
  }
}

absl::StatusOr<Converter::Answer> Converter::Run(
    Job job, std::string_view file, const std::map<std::string, std::string_view>& files) {
  ASSIGN_OR_RETURN(const std::shared_ptr<void> turn, TakeTurn());
  const int request = memfd_create("request", MFD_CLOEXEC);
  const int answer = memfd_create("answer", MFD_CLOEXEC);
  const absl::Cleanup close_both = [&] {
    close(request);
    close(answer);
  };
  const ConverterMessage message{
      {reinterpret_cast<const char*>(&limits_), sizeof(limits_)}, file, files};
  if (request < 0 || answer < 0 || !message.WriteTo(request)) return CannotConvert(errno);
  ASSIGN_OR_RETURN(const pid_t pid, SpawnConverter(job, request, answer));
  RETURN_IF_ERROR(AwaitConverter(pid, limits_));
  return ReadAnswer(answer);
}

}  // namespace scenecast::assets
