// A render worker's process, and the server's ends of its sockets.
#pragma once

#include <memory>

#include <absl/status/statusor.h>
#include <sys/types.h>

#include "server/base/time/time_source.h"
#include "server/ipc/channel.h"

namespace scenecast::scheduler {

// What a process has resident and shares with no other.
uint64_t PrivateBytesOf(pid_t process);

class WorkerProcess {
 public:
  // The worker dies with the thread that starts it.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start();

  WorkerProcess(pid_t pid, int job_socket, int blob_socket)
      : jobs(job_socket), blobs(blob_socket), pid_(pid) {}
  WorkerProcess(const WorkerProcess&) = delete;

  pid_t pid() const { return pid_; }
  void SetPaused(bool paused) const;
  Seconds processor_time() const;
  // Kills it and ends its sockets. Returns how it had ended: RESOURCE_EXHAUSTED if for lack of
  // memory. Call it once, and nothing above after it.
  absl::Status Stop() const;

  ipc::Channel jobs;
  ipc::Channel blobs;

 private:
  const pid_t pid_;
};

}  // namespace scenecast::scheduler
