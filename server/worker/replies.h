// A worker's answers to the server.
#pragma once

#include <mutex>

#include "server/ipc/channel.h"
#include "server/ipc/worker.pb.h"
#include "server/render/renderer.h"

namespace scenecast::worker {

// Thread-safe. If the server has gone, nothing is sent.
class Replies {
 public:
  explicit Replies(ipc::Channel& channel) : channel_(channel) {}

  void Send(ipc::Reply reply, std::span<const std::byte> attachment = {});
  // The job is over.
  void End(uint64_t job, const absl::Status& status);
  // Tells the server why, and ends the process, so that nothing of a failed driver is used again.
  [[noreturn]] void Fail(const absl::Status& cause, uint32_t shader = 0);

 private:
  std::mutex mutex_;
  ipc::Channel& channel_;
};

// For a job that the renderer is done with, on its thread.
ipc::Reply DrawnReply(uint64_t job, const render::Renderer& renderer, Seconds time = {});

}  // namespace scenecast::worker
