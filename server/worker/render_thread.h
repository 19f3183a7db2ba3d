// The one thread of a worker that owns the renderer.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "server/render/renderer.h"

namespace scenecast::worker {

// Thread-safe. Jobs start in their order, and one may start while the device draws the picture of
// the one before. The server sends few at a time, which bounds the queue.
class RenderThread {
 public:
  // What a job has begun.
  struct Started {
    // Null if there is nothing to wait for.
    render::PendingRef pending;
    // Called on this thread once that is finished. It may be null.
    std::function<void()> then;
  };
  using Job = std::function<Started(render::Renderer&)>;
  // As Renderer::Create.
  using Factory = std::function<absl::StatusOr<std::unique_ptr<render::Renderer>>(
      std::function<void()> on_ready)>;
  // Once anything has gone wrong on the device, this is called in place of the job's `then`, and no
  // other job runs.
  using OnFailure = std::function<void(render::Renderer&)>;

  // Returns once the renderer is up.
  static absl::StatusOr<std::unique_ptr<RenderThread>> Start(Factory factory, OnFailure on_failure);

  RenderThread() = default;
  RenderThread(const RenderThread&) = delete;
  // It finishes the waiting jobs first.
  ~RenderThread();

  const render::DeviceInfo& device() const { return device_; }
  void Post(Job job);

 private:
  // False if the renderer has failed.
  bool Serve(render::Renderer& renderer);

  render::DeviceInfo device_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace scenecast::worker
