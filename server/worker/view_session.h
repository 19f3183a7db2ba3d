// A worker's half of one view: its controller, its last picture and its encoder.
#pragma once

#include "server/ipc/structs.h"
#include "server/replica/camera_controller.h"
#include "server/worker/job.h"

namespace scenecast::worker {

// The render thread draws a frame, and the session's own thread encodes it, so the next can be
// drawn meanwhile. The server has it draw one at a time, and encode at most two.
class ViewSession : public std::enable_shared_from_this<ViewSession> {
 public:
  explicit ViewSession(WorkerServices& services) : services_(services) {}
  ViewSession(const ViewSession&) = delete;

  // These two are for the thread that reads the server's requests.
  void OpenEncoder(const ipc::Job& request);
  // With no shot, it has the last frame's.
  void StartFrame(Job job);

 private:
  // One whose picture is being drawn, which may take several attempts.
  struct Frame {
    Job job;
    ipc::FrameOrder order;
    render::UploadProgress progress{};
    // Attempts that came out too coarse.
    int rejected = 0;
  };
  using FrameRef = std::shared_ptr<Frame>;

  // These run on the render thread.
  absl::Status Steer(const Frame& frame);
  RenderThread::Started Attempt(render::Renderer& renderer, const FrameRef& frame);
  render::RenderOptions OptionsOf(Frame& frame);
  void Finish(const render::Renderer& renderer, const FrameRef& frame,
              const absl::StatusOr<std::shared_ptr<Drawn>>& drawn, bool shared);
  void PostAttempt(const FrameRef& frame);

  void Encode(uint64_t job, const ipc::FrameOrder& order, const Drawn& drawn);
  void PostToEncoder(std::function<void()> task);
  void ServeEncoder(const std::stop_token& stop);

  WorkerServices& services_;
  // For the reading thread.
  std::shared_ptr<const scene::Shot> shot_;
  // For the render thread. The first names the view to the renderer.
  const std::shared_ptr<const void> key_ = std::make_shared<int>();
  std::optional<scene::CameraController> controller_;
  std::shared_ptr<Drawn> last_picture_;
  std::shared_ptr<const scene::Shot> last_shot_;
  // For its own thread.
  encode::StreamEncoder encoder_{services_.encoders};

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<void()>> tasks_;
  // It does the waiting tasks before it stops.
  std::jthread thread_{[this](const std::stop_token& stop) { ServeEncoder(stop); }};
};

}  // namespace scenecast::worker
