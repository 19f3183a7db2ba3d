#include "server/worker/replies.h"

#include <cstdlib>

#include "server/ipc/structs.h"
#include "wire/status/errors.h"

namespace scenecast::worker {

void Replies::Send(ipc::Reply reply, std::span<const std::byte> attachment) {
  reply.set_attachment_bytes(attachment.size());
  const std::lock_guard lock(mutex_);
  if (channel_.Write(reply, /*more=*/true)) channel_.WriteBytes(attachment);
}

void Replies::End(uint64_t job, const absl::Status& status) {
  ipc::Reply reply;
  reply.set_job(job);
  reply.set_last(true);
  if (!status.ok()) *reply.mutable_error() = wire::ToError(status);
  Send(std::move(reply));
}

void Replies::Fail(const absl::Status& cause, uint32_t shader) {
  ipc::Reply reply;
  *reply.mutable_failure()->mutable_error() = wire::ToError(cause);
  reply.mutable_failure()->set_shader(shader);
  Send(std::move(reply));
  std::_Exit(1);
}

ipc::Reply DrawnReply(uint64_t job, const render::Renderer& renderer, Seconds time) {
  ipc::Reply reply;
  reply.set_job(job);
  reply.set_drawn_seconds(time.count());
  reply.set_stats(ipc::Pack(renderer.stats()));
  return reply;
}

}  // namespace scenecast::worker
