// The viewer's view of one scene: its camera, its selection, and the input that it passes on.
#pragma once

#include <scenecast/client.h>

#include "viewer/delay_line.h"
#include "viewer/frame_feed.h"
#include "viewer/meter.h"
#include "viewer/speaker.h"
#include "viewer/steering.h"
#include "viewer/window.h"
#include "viewer/worker.h"

namespace scenecast::viewer {

using Notify = std::function<void(const std::string&)>;

// What the user has chosen. The session follows it.
struct Choices {
  Quality quality = Quality::kUnspecified;
  bool fly = false;
  bool paused = false;
  bool muted = false;
  bool colliders = false;
  bool others = true;
  bool notes = true;
  // A node, or a part such as "car/door". Empty for none.
  std::string selected;
  // The sections, overrides and style that only this viewer sees.
  SavedViewpoint look{};
  // The ID of the saved viewpoint that it started at, which lies under `look`.
  std::string first_viewpoint{};
  // The client whose camera it follows, or 0.
  uint64_t following = 0;

  // Drops the overrides.
  void ShowAll() {
    first_viewpoint.clear();
    look = {.sections = look.sections, .section_box = look.section_box, .style = look.style};
  }
  std::string selected_node() const { return selected.substr(0, selected.find('/')); }

  bool operator==(const Choices&) const = default;
};

// For the main thread.
class Session {
 public:
  // `limits` is what its controller starts from.
  Session(const Client& client, RemoteScene scene, View view, const ViewOptions& options,
          Controller limits, Window& window, Notify notify);

  // While `editing`, a click selects a body and does not tap it.
  void Take(Input input, bool editing);
  // Sends what has changed, and shows what has arrived. Returns whether the window needs drawing,
  // or why the view ended.
  absl::StatusOr<bool> Update();
  // Call it once the window has been drawn.
  void NoteDrawn();
  // When a frame that waits for its sound needs an Update.
  std::chrono::steady_clock::time_point next_frame_due() const { return held_.next_due(); }
  // It needs updating soon, with no event.
  bool busy() const { return steering_.busy(); }

  void ReturnToCamera();
  void Fly(const FlyTo& flight);
  // On the selection, or with none on all that shows.
  void Focus();
  // Of the frame on the screen. `take` is called by a later Update, unless a later pick of the same
  // name takes its place first.
  void Pick(const std::string& name, const glm::dvec2& pixel, bool snap,
            std::function<void(const Hit&)> take);
  // Where the camera is, also before the user has moved it.
  ControllerPose Pose();
  void SaveScreenshot() const;
  // What a click met, once.
  std::optional<Touch> TakeClick() { return steering_.TakeClick(); }

  const RemoteScene& scene() const { return scene_; }
  // Of the frame on the screen.
  const FrameInfo& info() const { return info_; }
  // Those who have a camera.
  const std::vector<Member>& others() const { return others_; }
  // It has a token that reads the scene.
  bool reads() const { return presence_.ok(); }
  bool reconnecting() const { return reconnecting_; }
  std::string Figures();

  Choices choices;

 private:
  using Clock = std::chrono::steady_clock;

  struct ReadyFrame {
    Packet packet;
    Image image;
    Clock::time_point since;
  };

  Shot CurrentShot() const;
  bool TakeCamera();
  void SendChanges();
  void Send(const ViewChange& change);
  void Show(ReadyFrame& frame);
  bool LookAround();
  void Follow();
  void Announce();

  const RemoteScene scene_;
  Window& window_;
  const Notify notify_;
  const Shot home_;
  const Controller limits_;
  const double max_side_{};
  // As the server was last told.
  Shot shot_;
  StreamSettings stream_;
  // The view is worth having without it.
  absl::StatusOr<Presence> presence_;
  std::vector<Member> others_;
  FrameFeed feed_;
  Speaker speaker_{feed_.view()};
  DelayLine<ReadyFrame> held_;
  // For how long the frame that is yet to be drawn was held, and when that ended.
  std::optional<Clock::duration> undrawn_hold_;
  Clock::time_point shown_at_;
  // From there to the screen, on average.
  Clock::duration draw_time_{0};
  // Since the last frame that was shown.
  uint64_t bytes_received_ = 0;
  Meter meter_;
  Steering steering_;
  std::optional<Controller> controller_;
  // Where that has got to. Frames from before the last return to the scene's camera do not count.
  std::optional<ControllerPose> pose_;
  // Both number the view's updates.
  uint64_t last_sequence_ = 0;
  uint64_t returned_at_ = 0;

  FrameInfo info_;
  uint64_t frame_number_ = 0;
  Image image_;
  Clock::time_point last_input_;
  Clock::time_point last_update_ = Clock::now();
  bool reconnecting_ = false;
  std::optional<FlyTo> flight_;
  std::optional<ControllerPose> followed_;
  std::optional<glm::dvec3> pointer_;
  Awareness announced_;
  // Its jobs use the feed, so it stops first.
  Worker picker_{Window::Wake};
};

}  // namespace scenecast::viewer
