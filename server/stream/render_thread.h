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
// queue. While the device draws one job's picture, the next job may start.
class RenderThread {
 public:
  // What a job has begun.
  struct Started {
    // Null if there is nothing to wait for.
    render::PendingRef pending;
    // Called on this thread, with the outcome of `pending`. Returns how long the job's picture took
    // to draw, as FairQueue::Done takes it. It may be null.
    std::function<Seconds(const absl::Status&)> then;
  };
  using Job = std::function<Started(render::Renderer&)>;
  // Makes the renderer, and a new one whenever that has failed. It is as Renderer::Create.
  using Factory = std::function<absl::StatusOr<std::unique_ptr<render::Renderer>>(
      std::function<void()> on_ready)>;

  // Returns once the renderer is up.
  static absl::StatusOr<std::unique_ptr<RenderThread>> Start(Factory factory,
                                                             telemetry::Timings& timings);
  RenderThread(Factory factory, telemetry::Timings& timings)
      : factory_(std::move(factory)), timings_(timings) {}
  // Finishes the waiting jobs first.
  ~RenderThread();

  const render::DeviceInfo& device() const { return device_; }
  // As they stood after the last job. They start again with each new renderer.
  render::RendererStats stats() const;
  uint64_t restarts() const { return restarts_; }
  // The scene of a job in progress that began before `since`.
  std::optional<std::string> StuckSince(Instant since) const;

  void Post(std::shared_ptr<Share> share, std::string scene, Job job);
  // These two are for stills and queries, which all have one share. They return when the job is
  // done, and try once more after RENDER_FAILED. The picture is null if `submit` gave none.
  absl::StatusOr<std::shared_ptr<const render::Picture>> Draw(
      const std::string& scene,
      const std::function<absl::StatusOr<render::PendingRef>(render::Renderer&)>& submit);
  absl::Status Run(const std::string& scene,
                   const std::function<absl::Status(render::Renderer&)>& query);
  // Has the renderer trimmed soon.
  void Trim();

 private:
  struct Task {
    Job job;
    std::string scene;
    Instant since;
  };
  struct Running {
    std::shared_ptr<Share> share;
    std::string scene;
    Instant posted;
    Instant start;
    Started started;
  };
  using Lock = std::unique_lock<std::mutex>;

  absl::StatusOr<std::unique_ptr<render::Renderer>> NewRenderer();
  void Serve();
  bool HasRoom() const;
  void Begin(Lock& lock, FairQueue<Task>::Turn turn);
  void Complete(Lock& lock, std::list<Running>::iterator job);
  void ReplaceRenderer(Lock& lock);

  const Factory factory_;
  telemetry::Timings& timings_;
  render::DeviceInfo device_;
  const std::shared_ptr<Share> stills_ = std::make_shared<Share>();
  std::atomic<bool> trim_waits_ = false;
  std::atomic<uint64_t> restarts_ = 0;

  // For this thread.
  std::unique_ptr<render::Renderer> renderer_;
  Instant last_completed_;
  int jobs_to_run_alone_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  FairQueue<Task> tasks_;
  // The oldest first. Other threads read only a job's scene and start.
  std::list<Running> running_;
  render::RendererStats stats_;
  bool stopping_ = false;
  std::thread thread_;
};

// Whether a new renderer may do better.
bool IsRenderFailure(const absl::Status& status);

}  // namespace scenecast::stream
