// What a viewer's picks, pointers, keys and gamepads do.
#pragma once

#include <deque>

#include "scenecast/v1/view.pb.h"
#include "server/overlay/button.h"
#include "server/scheduler/job_group.h"
#include "server/stream/drag.h"

namespace scenecast::stream {

// Use it from one thread, but for NoteFrame and latest_frame. When it goes, it lets go of what it
// holds.
class ViewInput {
 public:
  // `edits` says that the viewer's token may edit the whole scene.
  ViewInput(std::shared_ptr<scene::Scene> scene, scheduler::JobGroup& group, scene::Viewer viewer,
            bool edits);
  ViewInput(const ViewInput&) = delete;
  ~ViewInput();

  // Before the frame is sent. The numbers count from 1, and `drawn_for` is as in ipc::Pick.
  void NoteFrame(uint64_t number, std::shared_ptr<const scene::Shot> shot,
                 const ipc::DrawnFrame& drawn, uint64_t drawn_for);

  // Its number, or 0.
  uint64_t latest_frame();

  // Both wait for the renderer. The second has an answer for a pointer that goes down.
  v1::Picked Pick(const v1::Pick& pick);
  absl::StatusOr<std::optional<v1::Touch>> Take(const v1::Input& input);

 private:
  struct SeenFrame {
    uint64_t number = 0;
    std::shared_ptr<const scene::Shot> shot;

    uint64_t moment = 0;
    uint64_t drawn_for = 0;
    scene::Position position;
    // A later tick of a realtime clock would change it.
    bool moving = false;
    std::vector<scene::Viewpoint> viewpoints;
    std::vector<overlay::Button> buttons;

    // The one on top. Nothing if none covers the pixel.
    std::optional<size_t> PaneAt(const glm::dvec2& pixel) const;
    scene::PickRay Through(size_t pane, const glm::dvec2& pixel) const;
    std::string ButtonAt(const glm::dvec2& pixel) const;
  };
  using Seen = std::shared_ptr<const SeenFrame>;
  // One whose main button is down.
  struct Pointer {
    v1::Touch touch;
    size_t pane = 0;
    std::optional<scene::Grip> grip;
    std::optional<Drag> drag;
  };

  // 0 is the latest. Null if it is not kept.
  Seen FrameNumbered(uint64_t number);
  enum class When { kAtFrame, kNow };
  // Nothing if the frame's state is forgotten.
  absl::StatusOr<std::optional<ipc::Picked::PickHit>> CastPickRay(const SeenFrame& frame, When when,
                                                                  const scene::PickRay& line);
  absl::Status Answer(const v1::Pick& pick, v1::Picked& picked);
  absl::StatusOr<std::optional<v1::Touch>> TakePointer(const v1::PointerInput& input,
                                                       v1::InputEvent event);
  absl::StatusOr<Pointer> Press(const v1::PointerInput& input, const SeenFrame& frame, size_t pane);
  void Lift(uint32_t id, bool meant);

  const std::shared_ptr<scene::Scene> scene_;
  scheduler::JobGroup& jobs_;
  const scene::Viewer viewer_;
  const bool edits_{};
  std::map<uint32_t, Pointer> pointers_;

  std::mutex mutex_;
  std::deque<Seen> frames_;
};

}  // namespace scenecast::stream
