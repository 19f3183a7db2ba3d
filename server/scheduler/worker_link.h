// The threads that talk to one render worker, so that nothing else ever waits for it.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "server/ipc/scene_writer.h"
#include "server/scheduler/job.h"
#include "server/scheduler/worker_process.h"

namespace scenecast::scheduler {

// Thread-safe. Its requests go out in their order, and the pool gives it few at a time.
class WorkerLink {
 public:
  // They are called on the link's threads.
  struct Listener {
    std::function<void(ipc::Reply&, std::string& attachment)> on_reply;

    // The worker has gone, or has sent nonsense.
    std::function<void()> on_closed;
  };

  WorkerLink(std::unique_ptr<WorkerProcess> process, const ipc::Start& start,
             store::BlobStore& blobs, Listener listener);
  WorkerLink(const WorkerLink&) = delete;

  // After what has changed in its scene.
  void Send(JobRef job);
  void CloseView(uint64_t number);
  // The worker drops its copies of these, and frees what it can.
  void Trim(std::vector<SceneRef> closed);

  // The worker may be waiting for the server, which is preparing a request or fetching a blob.
  bool preparing() const { return (writing_ && !process_->jobs.sending()) || fetching_; }
  const WorkerProcess& process() const { return *process_; }
  // As WorkerProcess::Stop. The listener hears no more once it has returned.
  absl::Status Stop();

 private:
  void Queue(std::function<bool()> write);
  bool Write(const Job& job);
  void SendRequests(const std::stop_token& stop);
  void ReceiveReplies();
  void ServeBlobs();

  const std::unique_ptr<WorkerProcess> process_;
  store::BlobStore& blobs_;
  const Listener listener_;
  // For the sender.
  std::map<SceneRef, ipc::SceneWriter> writers_;

  std::atomic<bool> writing_ = false;
  std::atomic<bool> fetching_ = false;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<bool()>> writes_;
  std::jthread sender_{[this](const std::stop_token& stop) { SendRequests(stop); }};
  std::jthread receiver_{[this] { ReceiveReplies(); }};
  std::jthread blob_server_{[this] { ServeBlobs(); }};
};

// What a worker knows a scene by.
inline uint64_t NumberOf(const SceneRef& scene) { return reinterpret_cast<uintptr_t>(scene.get()); }

}  // namespace scenecast::scheduler
