// One client's live view of a scene.
//
// The render thread draws a frame into a one-slot mailbox, and the view's own thread encodes and
// sends it. The next render starts as soon as the slot is empty, so the two overlap.
#pragma once

#include <atomic>

#include "server/stream/pacer.h"
#include "server/stream/render_thread.h"
#include "server/stream/ticker.h"

namespace scenecast::stream {

// What all views share. It outlives them.
struct ViewServices {
  RenderThread& render_thread;
  const std::vector<std::string> h264_encoders;

  std::atomic<uint64_t> open_views = 0;
  std::atomic<uint64_t> frames_sent = 0;
  std::atomic<uint64_t> bytes_sent = 0;
};

struct ViewClient {
  // Blocks while the transport is full. False if the client has gone. Calls never overlap.
  std::function<bool(const v1::ViewEvent&)> send;
  // Cuts off a client that has been told that its view ended, and has not closed its side.
  std::function<void()> hang_up;
};

// Use it from one thread.
class View {
 public:
  static absl::StatusOr<std::unique_ptr<View>> Open(std::shared_ptr<scene::Scene> scene,
                                                    const v1::OpenView& request,
                                                    ViewServices& services, ViewClient client);
  View(std::shared_ptr<scene::Scene> scene, ViewServices& services, ViewClient client);
  View(const View&) = delete;
  ~View();

  // A bad update is answered with a rejection, and changes nothing.
  void Update(const v1::ViewUpdate& update);
  void Acknowledge(uint64_t number);

  // Why the server ended the view. OK if it has not.
  absl::Status status();

 private:
  struct Ready {
    Pacer::Frame frame;
    std::shared_ptr<const render::Picture> picture;
    Instant::duration render_time{};
  };

  absl::Status Start(const v1::OpenView& request);
  void OnSceneChange(const absl::StatusOr<scene::Position>& event);
  // Starts a frame if one is due. Needs `mutex_`.
  void Advance();
  void Render(render::Renderer& renderer);
  void Serve();
  absl::Status EncodeAndSend(const Ready& ready, uint64_t number);
  absl::Status PrepareEncoder(const ViewConfig& config);
  bool Send(const v1::ViewEvent& event);

  const std::shared_ptr<scene::Scene> scene_;
  ViewServices& services_;
  const ViewClient client_;
  std::mutex send_mutex_;

  // For the caller's thread.
  ViewConfig config_;
  uint64_t last_input_ = 0;

  // For the view's thread.
  std::unique_ptr<encode::Encoder> encoder_;

  std::mutex mutex_;
  std::condition_variable wake_;
  Pacer pacer_;
  std::optional<Ready> mailbox_;
  std::shared_ptr<const render::Picture> last_picture_;
  std::shared_ptr<const scene::Shot> checked_shot_;
  std::optional<Instant> alarm_;
  bool rendering_ = false;
  bool closing_ = false;
  absl::Status ended_;

  Ticker ticker_{scene_};
  scene::Scene::Subscription subscription_;
  std::thread thread_;
};

}  // namespace scenecast::stream
