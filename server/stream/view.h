// One client's live view of a scene.
//
// A render worker draws a frame into a one-slot mailbox, and then encodes it. The view's own thread
// takes it, waits for its bytes and sends them. The next frame starts as soon as the slot is empty,
// so drawing and encoding overlap. If the worker is lost, the view goes on with another, from a
// keyframe.
#pragma once

#include <atomic>

#include "server/scheduler/job_group.h"
#include "server/stream/audio_feed.h"
#include "server/stream/camera_input_buffer.h"
#include "server/stream/input_queue.h"
#include "server/stream/pacer.h"
#include "server/stream/view_input.h"

namespace scenecast::stream {

// What all views share. It outlives them.
struct ViewServices {
  ViewServices(scheduler::RenderPool& pool, telemetry::Timings& timings, const Limits& limits);

  scheduler::RenderPool& pool;
  telemetry::Timings& timings;
  // Those that the workers can encode.
  std::vector<v1::Codec> codecs;
  MemoryBudget open_views;
  MemoryBudget memory;
  std::atomic<uint64_t> frames_sent = 0;
  std::atomic<uint64_t> bytes_sent = 0;
  std::atomic<uint64_t> frames_shared = 0;
  std::atomic<uint64_t> packets_shared = 0;
  std::atomic<uint64_t> revisions_skipped = 0;
};

struct ViewClient {
  // Blocks while the transport is full. False if the client has gone. Calls never overlap.
  std::function<bool(const v1::ViewEvent&)> send;
  // Ends the call with that status, from any thread. It must not wait.
  std::function<void(const absl::Status&)> hang_up;
  // Whether the client may have the shot of an update. It may restrict the shot.
  std::function<absl::Status(v1::Shot&)> admit_shot;
  // Of its access token. Empty on a server that has none.
  std::string name;
  // It may edit the whole scene.
  bool edits = false;
  // It may know the camera's settings, and have channels.
  bool reads = true;
  // Takes the view's scene to a later moment. Null unless it shows one.
  std::function<absl::Status(const v1::Moment&)> advance{};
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
  void Update(v1::ViewUpdate& update);
  void Acknowledge(uint64_t number);
  void Received(uint64_t number);
  // The answers to these two come later, in their order.
  void TakeInput(const v1::Input& input);
  void Pick(const v1::Pick& pick);

  // Why the server ended the view. OK if it has not.
  absl::Status status();

 private:
  // One on its way. `mutex_` guards it until it has ended.
  struct Frame {
    Pacer::Action action;
    // These are set when it first goes to a worker, and stay if that is lost.
    std::optional<Pacer::Frame> bound{};
    CameraInputBuffer::Steering steering{};
    // As in ipc::Pick.
    uint64_t drawn_for = 0;
    std::optional<ipc::DrawnFrame> drawn{};
    Seconds render_time{};
    // Nothing if it ended without.
    std::optional<ipc::EncodedFrame> encoded{};
    std::string data{};
    v1::ChannelData channels{};
    bool ended = false;
  };
  using FrameRef = std::shared_ptr<Frame>;

  absl::Status Start(const v1::OpenView& request);
  absl::Status Admit(const v1::StreamSettings& stream) const;
  absl::Status ReserveFor(const ViewConfig& config);
  // Takes the first of the codecs for which an encoder opens, and returns its name.
  absl::StatusOr<std::string> Configure(const v1::OpenView& request);
  // On the scene's writer's thread.
  void OnSceneChange(const absl::StatusOr<scene::Position>& event);

  // These need `mutex_`. The first starts a frame if one is due.
  void Advance();
  void Post(const FrameRef& frame);
  bool Bind(Frame& frame);
  void WriteJob(Frame& frame, ipc::Job& job);
  void TakeDrawn(const FrameRef& frame, ipc::Reply& reply);

  void Serve();
  absl::Status SendFrame(Frame& made, uint64_t number);
  bool Send(const v1::ViewEvent& event);
  void Reject(uint64_t input_sequence, const absl::Status& cause);

  const std::shared_ptr<scene::Scene> scene_;
  ViewServices& services_;
  const ViewClient client_;
  scheduler::JobGroup jobs_{services_.pool, scene_, scheduler::JobGroup::Use::kView};
  std::mutex send_mutex_;
  // That guards it.
  bool sent_end_ = false;
  // Start sets these.
  std::string viewer_;
  std::optional<ViewInput> input_;
  std::optional<InputQueue> input_queue_;
  // For the caller's thread.
  ViewConfig config_;
  uint64_t last_input_ = 0;

  std::mutex mutex_;
  std::condition_variable wake_;
  Pacer pacer_;
  // The scene's latest change, until the pacer has heard of it.
  std::optional<scene::Position> change_;
  CameraInputBuffer camera_input_;
  Instant steered_at_;
  FrameRef mailbox_;
  // What the worker has of the view.
  uint64_t sent_to_ = 0;
  std::shared_ptr<const scene::Shot> sent_shot_;
  std::optional<uint64_t> shown_revision_;
  // The scene's, when the next frame was last asked for. Any picture that includes it will do.
  scene::Position asked_at_;
  // For one in which nothing moves, this tick will.
  uint64_t tick_at_rest_ = 0;
  std::shared_ptr<const scene::Shot> checked_shot_;
  std::optional<Instant> alarm_;
  bool closing_ = false;
  absl::Status ended_;

  MemoryBudget::Loan place_{services_.open_views, client_.hang_up};
  MemoryBudget::Loan memory_{services_.memory, client_.hang_up};
  scene::Subscription subscription_;
  scene::Subscription ticking_;
  AudioFeed audio_{scene_, [this](const v1::ViewEvent& event) { Send(event); },
                   [this](const absl::Status& cause) { OnSceneChange(cause); }};
  std::thread thread_;
};

}  // namespace scenecast::stream
