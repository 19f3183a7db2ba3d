// One client's live view of a scene.
//
// The render thread draws a frame into a one-slot mailbox, and the view's own thread encodes and
// sends it. The next render starts as soon as the slot is empty, so the two overlap.
#pragma once

#include <atomic>

#include "server/stream/camera_input_buffer.h"
#include "server/stream/pacer.h"
#include "server/stream/render_thread.h"
#include "server/stream/shared_pictures.h"
#include "server/stream/ticker.h"
#include "server/stream/view_input.h"

namespace scenecast::stream {

// What all views share. It outlives them.
struct ViewServices {
  ViewServices(RenderThread& render_thread, telemetry::Timings& timings,
               encode::EncoderList encoders)
      : render_thread(render_thread), timings(timings), encoders(std::move(encoders)) {}

  RenderThread& render_thread;
  telemetry::Timings& timings;
  const encode::EncoderList encoders;
  SharedPictures pictures;

  std::atomic<uint64_t> open_views = 0;
  std::atomic<uint64_t> frames_sent = 0;
  std::atomic<uint64_t> bytes_sent = 0;
  std::atomic<uint64_t> frames_shared = 0;
  std::atomic<uint64_t> packets_shared = 0;
  std::atomic<uint64_t> revisions_skipped = 0;
};

struct ViewClient {
  // Blocks while the transport is full. False if the client has gone. Calls never overlap.
  std::function<bool(const v1::ViewEvent&)> send;
  // Cuts off a client that has been told that its view ended, and has not closed its side.
  std::function<void()> hang_up;
  // Whether the client may use what a shot names.
  std::function<absl::Status(const v1::Shot&)> check_shot;
  // Of its access token. Empty on a server that has none.
  std::string name;
  // It may edit the whole scene.
  bool edits = false;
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
  void Received(uint64_t number);
  // These two may wait for the renderer.
  void TakeInput(const v1::Input& input);
  void Pick(const v1::Pick& pick);

  // Why the server ended the view. OK if it has not.
  absl::Status status();

 private:
  struct Ready {
    Pacer::Frame frame;
    std::shared_ptr<const Drawn> drawn;
    Seconds render_time{};
  };

  // A frame whose picture is being drawn, which may take several attempts.
  struct Unfinished {
    Pacer::Frame frame;
    render::UploadProgress progress{};
    bool failed = false;
    // Attempts that came out too coarse.
    int rejected = 0;
  };

  absl::Status Start(const v1::OpenView& request);
  void OnSceneChange(const absl::StatusOr<scene::Position>& event);
  // Starts a frame if one is due. Needs `mutex_`.
  void Advance();
  void PostRender(Pacer::Action action);
  // These four run on the render thread, and the first two need `mutex_`.
  bool BindFrame(Pacer::Action action);
  render::RenderOptions OptionsOfFrame();
  RenderThread::Started Render(render::Renderer& renderer, Pacer::Action action);
  Seconds Finish(const absl::Status& status, const std::shared_ptr<const Drawn>& drawn,
                 Pacer::Action action);
  void Serve();
  absl::Status EncodeAndSend(const Ready& ready, uint64_t number);
  // Takes the first of the codecs for which an encoder opens, and returns its name.
  absl::StatusOr<std::string> Configure(const v1::OpenView& request);
  bool Send(const v1::ViewEvent& event);
  void Reject(uint64_t input_sequence, const absl::Status& cause);

  const std::shared_ptr<scene::Scene> scene_;
  ViewServices& services_;
  const ViewClient client_;
  const std::shared_ptr<Share> share_ = std::make_shared<Share>();
  std::mutex send_mutex_;

  // Start sets these.
  std::string viewer_;
  std::optional<ViewInput> input_;

  // For the caller's thread.
  ViewConfig config_;
  uint64_t last_input_ = 0;

  // For the render thread.
  std::optional<Unfinished> unfinished_;
  std::shared_ptr<const scene::Shot> last_shot_;
  std::optional<scene::Rig> rig_;
  Instant steered_at_;

  // For the view's thread.
  encode::StreamEncoder encoder_{services_.encoders};

  std::mutex mutex_;
  std::condition_variable wake_;
  Pacer pacer_;
  CameraInputBuffer camera_input_;
  std::optional<Ready> mailbox_;
  std::shared_ptr<const Drawn> last_picture_;
  // The scene's, when the next frame was last asked for. Any picture that includes it will do.
  scene::Position asked_at_;
  // For one in which nothing moves, this tick will.
  uint64_t tick_at_rest_ = 0;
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
