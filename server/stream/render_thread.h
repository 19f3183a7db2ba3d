// The one thread that owns the renderer.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "server/render/renderer.h"
#include "server/stream/fair_queue.h"
#include "server/telemetry/timings.h"

namespace scenecast::stream {

// Thread-safe. Each view and each call for a still has at most one job waiting, which bounds the
// queue.
class RenderThread {
 public:
  // Returns how long its picture took to draw, as FairQueue::Done takes it.
  using Job = std::function<Seconds(render::Renderer&)>;

  // Returns once the renderer is up. `device` is as for Renderer::Create.
  static absl::StatusOr<std::unique_ptr<RenderThread>> Start(const std::string& device,
                                                             telemetry::Timings& timings);
  explicit RenderThread(telemetry::Timings& timings) : timings_(timings) {}
  // Finishes the waiting jobs first.
  ~RenderThread();

  const render::DeviceInfo& device() const { return device_; }
  // As they stood after the last job.
  render::RendererStats stats() const;
  // The scene of the job in progress, if that began before `since`.
  std::optional<std::string> StuckSince(Instant since) const;

  void Post(std::shared_ptr<Share> share, std::string scene, Job job);
  // For stills, which all have one share. It returns when the job has run.
  void Run(std::string scene, const Job& job);
  // Has the renderer trimmed soon.
  void Trim();

 private:
  struct Task {
    Job job;
    std::string scene;
    Instant since;
  };

  void Serve(render::Renderer& renderer);

  telemetry::Timings& timings_;
  render::DeviceInfo device_;
  const std::shared_ptr<Share> stills_ = std::make_shared<Share>();
  std::atomic<bool> trim_waits_ = false;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  FairQueue<Task> tasks_;
  // With no job.
  std::optional<Task> running_;
  render::RendererStats stats_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace scenecast::stream
