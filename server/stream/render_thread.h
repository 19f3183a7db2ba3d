// The one thread that owns the renderer.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "server/render/renderer.h"

namespace scenecast::stream {

// Thread-safe. Jobs run in order. Each view and each call for a still has at most one waiting,
// which bounds the queue and makes them take turns.
class RenderThread {
 public:
  using Job = std::function<void(render::Renderer&)>;

  // Returns once the renderer is up. `device` is as for Renderer::Create.
  static absl::StatusOr<std::unique_ptr<RenderThread>> Start(const std::string& device);
  // Finishes the waiting jobs first.
  ~RenderThread();

  const render::DeviceInfo& device() const { return device_; }
  // As they stood after the last job.
  render::RendererStats stats() const;

  void Post(Job job);
  // Returns when the job has run.
  void Run(const Job& job);

 private:
  void Serve(render::Renderer& renderer);

  render::DeviceInfo device_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;
  render::RendererStats stats_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace scenecast::stream
