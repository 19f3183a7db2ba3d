#include "server/scheduler/worker_link.h"

namespace scenecast::scheduler {
namespace {

// A raw frame of the largest view.
constexpr uint32_t kMostReplyBytes = 8192 * 8192 * 4 + (16 << 20);

}  // namespace

WorkerLink::WorkerLink(std::unique_ptr<WorkerProcess> process, const ipc::Start& start,
                       store::BlobStore& blobs, Listener listener)
    : process_(std::move(process)), blobs_(blobs), listener_(std::move(listener)) {
  ipc::Request request;
  *request.mutable_start() = start;
  Queue([this, request] { return process_->jobs.Write(request); });
}

void WorkerLink::Queue(std::function<bool()> write) {
  {
    const std::lock_guard lock(mutex_);
    writes_.push_back(std::move(write));
  }
  wake_.notify_one();
}

void WorkerLink::Send(JobRef job) {
  Queue([this, job = std::move(job)] { return Write(*job); });
}

void WorkerLink::CloseView(uint64_t number) {
  ipc::Request request;
  request.set_close_view(number);
  Queue([this, request] { return process_->jobs.Write(request); });
}

void WorkerLink::Trim(std::vector<SceneRef> closed) {
  Queue([this, closed = std::move(closed)] {
    ipc::Request request;
    ipc::Request::Trim& trim = *request.mutable_trim();
    for (const SceneRef& scene : closed) {
      writers_.erase(scene);
      trim.add_closed_scenes(NumberOf(scene));
    }
    return process_->jobs.Write(request);
  });
}

bool WorkerLink::Write(const Job& job) {
  const SceneRef& scene = job.group->scene;
  ipc::Request request;
  ipc::Job& wanted = *request.mutable_job();
  wanted.set_view(job.view_number);
  bool begun = false;
  job.Tell([&](const Task& task) { begun = task.begin(wanted); });
  if (!begun) {
    ipc::Reply end;
    end.set_job(job.id);
    end.set_last(true);
    std::string none;
    listener_.on_reply(end, none);
    return true;
  }
  wanted.set_id(job.id);
  wanted.set_scene(NumberOf(scene));
  return (wanted.has_open_encoder() || writers_.try_emplace(scene, scene, NumberOf(scene))
                                           .first->second.Write(process_->jobs)) &&
         process_->jobs.Write(request);
}

void WorkerLink::SendRequests(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return !writes_.empty(); }) && !stop.stop_requested()) {
    std::function<bool()> write = std::move(writes_.front());
    writes_.pop_front();
    lock.unlock();
    writing_ = true;
    const bool written = std::exchange(write, nullptr)();
    writing_ = false;
    // The receiver then hears of it too, after any last words.
    if (!written) return;
    lock.lock();
  }
}

void WorkerLink::ReceiveReplies() {
  for (ipc::Reply reply; process_->jobs.Read(reply, kMostReplyBytes) &&
                         reply.attachment_bytes() <= kMostReplyBytes;) {
    std::string attachment(reply.attachment_bytes(), '\0');
    if (!process_->jobs.ReadBytes(std::as_writable_bytes(std::span(attachment)))) break;
    listener_.on_reply(reply, attachment);
  }
  listener_.on_closed();
}

void WorkerLink::ServeBlobs() {
  ipc::Channel& channel = process_->blobs;
  for (ipc::Blob wanted; channel.Read(wanted, /*most_bytes=*/100);) {
    fetching_ = true;
    const store::BlobRef blob = store::CheckDigest("digest", wanted.digest()).ok()
                                    ? blobs_.Find(wanted.digest()).value_or(nullptr)
                                    : nullptr;
    fetching_ = false;
    if (blob != nullptr) wanted.set_size(blob->bytes.size());
    if (!channel.Write(wanted) ||
        (blob != nullptr && !channel.WriteBytes(std::as_bytes(std::span(blob->bytes)))))
      return;
  }
}

absl::Status WorkerLink::Stop() {
  absl::Status ending = process_->Stop();
  sender_ = {};
  receiver_ = {};
  blob_server_ = {};
  return ending;
}

}  // namespace scenecast::scheduler
