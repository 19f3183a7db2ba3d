#include "server/stream/view_input.h"

#include "server/components/settings/settings.h"
#include "server/ipc/structs.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"
#include "server/scene/grabbing.h"
#include "server/stream/collider_queries.h"
#include "server/stream/surface_queries.h"

namespace scenecast::stream {
namespace {

constexpr size_t kFramesKept = 256;
constexpr size_t kMostPointers = 16;
constexpr size_t kLongestName = 32;

double SecondsOf(const v1::PointerInput& input) {
  return FIELD_OR(input, seconds, Seconds(SteadyNow().time_since_epoch()).count());
}

bool Covers(const glm::dvec2& corner, image::Size size, const glm::dvec2& pixel) {
  const glm::dvec2 inside = pixel - corner;
  return inside.x >= 0 && inside.y >= 0 && inside.x < size.width && inside.y < size.height;
}

absl::Status CheckName(const char* field, const std::string& name) {
  if (!name.empty() && name.size() <= kLongestName) return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                          fmt::format("must have 1 to {} bytes", kLongestName));
}

absl::Status Check(const v1::Input& input) {
  RETURN_IF_ERROR(scene::CheckFields(input));
  if (input.has_key()) return CheckName("key.name", input.key().name());
  if (input.has_gamepad()) return CheckName("gamepad.control", input.gamepad().control());
  if (!input.has_pointer()) return scene::Required("kind");
  return input.pointer().phase() == v1::POINTER_PHASE_UNSPECIFIED ? scene::Required("pointer.phase")
                                                                  : absl::OkStatus();
}

}  // namespace

std::optional<size_t> ViewInput::SeenFrame::PaneAt(const glm::dvec2& pixel) const {
  for (size_t i = shot->panes.size(); i-- > 0;) {
    if (Covers(shot->panes[i].corner, shot->panes[i].size, pixel)) return i;
  }
  return std::nullopt;
}

scene::PickRay ViewInput::SeenFrame::Through(size_t pane, const glm::dvec2& pixel) const {
  // The shot may have changed during a drag.
  pane = pane < viewpoints.size() ? pane : 0;
  return scene::PickRayThrough(viewpoints[pane], shot->panes[pane].size,
                               pixel - glm::dvec2(shot->panes[pane].corner));
}

std::string ViewInput::SeenFrame::ButtonAt(const glm::dvec2& pixel) const {
  for (size_t i = buttons.size(); i-- > 0;) {
    if (Covers(buttons[i].corner, buttons[i].size, pixel)) return buttons[i].name;
  }
  return "";
}

ViewInput::ViewInput(std::shared_ptr<scene::Scene> scene, scheduler::JobGroup& group,
                     scene::Viewer viewer, bool edits)
    : scene_(std::move(scene)), jobs_(group), viewer_(std::move(viewer)), edits_(edits) {
  scene_->inputs().Join(viewer_);
}

ViewInput::~ViewInput() {
  while (!pointers_.empty()) Lift(pointers_.begin()->first, /*meant=*/false);
  scene_->inputs().Leave(viewer_);
}

void ViewInput::NoteFrame(uint64_t number, std::shared_ptr<const scene::Shot> shot,
                          const ipc::DrawnFrame& drawn, uint64_t drawn_for) {
  auto frame = std::make_shared<SeenFrame>(
      SeenFrame{number, std::move(shot), drawn.moment(), drawn_for,
                scene::PositionOf(drawn.info().position()), drawn.moving()});
  frame->viewpoints = ipc::UnpackCameras(drawn.cameras());
  frame->viewpoints.resize(frame->shot->panes.size());
  for (const ipc::DrawnFrame::Button& button : drawn.buttons())
    frame->buttons.push_back(
        {button.name(), {button.x(), button.y()}, {button.width(), button.height()}});
  const std::lock_guard lock(mutex_);
  if (frames_.size() == kFramesKept) frames_.pop_front();
  frames_.push_back(std::move(frame));
}

uint64_t ViewInput::latest_frame() {
  const std::lock_guard lock(mutex_);
  return frames_.empty() ? 0 : frames_.back()->number;
}

ViewInput::Seen ViewInput::FrameNumbered(uint64_t number) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(frames_.rbegin(), frames_.rend(), [&](const Seen& frame) {
    return number == 0 || frame->number == number;
  });
  return found == frames_.rend() ? nullptr : *found;
}

absl::StatusOr<std::optional<ipc::Picked::PickHit>> ViewInput::CastPickRay(
    const SeenFrame& frame, When when, const scene::PickRay& line) {
  ipc::Job job = PickJob({&line, 1});
  *job.mutable_shot() = frame.shot->authored;
  if (when == When::kAtFrame) job.mutable_pick()->set_moment(frame.moment);
  job.mutable_pick()->set_drawn_for(frame.drawn_for);
  ASSIGN_OR_RETURN(const auto answers, jobs_.Run(job));
  const ipc::Picked& picked = answers.front().reply.picked();
  // A worker that did not draw the frame has only the present, which will do if it looks the same.
  const scene::Position present = scene::PositionOf(picked.position());
  const bool unchanged =
      present.revision == frame.position.revision &&
      (present.tick == frame.position.tick ||
       (!frame.moving && !scene_->lookup().find({})->core<scene::Settings>().manual_clock));
  if (picked.pick_hits().empty() || !(when == When::kNow || picked.at_moment() || unchanged))
    return std::nullopt;
  return picked.pick_hits(0);
}

v1::Picked ViewInput::Pick(const v1::Pick& pick) {
  v1::Picked picked;
  picked.set_request(pick.request());
  if (const absl::Status status = Answer(pick, picked); !status.ok())
    *picked.mutable_error() = wire::ToError(status);
  return picked;
}

absl::Status ViewInput::Answer(const v1::Pick& pick, v1::Picked& picked) {
  RETURN_IF_ERROR(scene::CheckFields(pick));
  const Seen latest = FrameNumbered(0);
  if (latest == nullptr || pick.frame() > latest->number)
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "frame",
                            fmt::format("is {}, but the view has sent {}", pick.frame(),
                                        latest == nullptr ? 0 : latest->number));
  const auto forgotten = [] {
    return wire::FieldError(v1::REASON_FRAME_FORGOTTEN, "frame",
                            fmt::format("is too old: it must be one of the last {}, and within "
                                        "pick_history_seconds and max_pick_history_bytes",
                                        kFramesKept));
  };
  const Seen frame = FrameNumbered(pick.frame());
  if (frame == nullptr) return forgotten();
  const glm::dvec2 pixel = scene::ToGlm(pick.pixel());
  const image::Size size = frame->shot->size;
  if (!Covers({0, 0}, size, pixel))
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "pixel",
                            fmt::format("is ({}, {}); it must lie within the frame's {}x{}",
                                        pixel.x, pixel.y, size.width, size.height));
  const std::optional<size_t> pane = frame->PaneAt(pixel);
  picked.mutable_hit();
  if (!pane) return absl::OkStatus();
  scene::PickRay line = frame->Through(*pane, pixel);
  line.ray.lens.layer_mask &= FIELD_OR(pick, layer_mask, UINT32_MAX);
  line.snap = pick.snap_pixels();
  ASSIGN_OR_RETURN(const auto pick_hit, CastPickRay(*frame, When::kAtFrame, line));
  if (!pick_hit) return forgotten();
  *picked.mutable_hit() = pick_hit->hit();
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::Touch>> ViewInput::Take(const v1::Input& input) {
  RETURN_IF_ERROR(wire::InField("input", Check(input)));
  v1::InputEvent event;
  event.set_kind(v1::INPUT_EVENT_KIND_INPUT);
  *event.mutable_input() = input;
  if (input.has_pointer()) return TakePointer(input.pointer(), std::move(event));
  scene_->inputs().Send(viewer_, std::move(event));
  return std::nullopt;
}

absl::StatusOr<std::optional<v1::Touch>> ViewInput::TakePointer(const v1::PointerInput& input,
                                                                v1::InputEvent event) {
  Seen frame = FrameNumbered(input.frame());
  if (frame == nullptr) frame = FrameNumbered(0);
  if (frame == nullptr)
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "input.pointer.frame",
                            "is none, since the view has sent no frame");
  const glm::dvec2 pixel = scene::ToGlm(input.pixel());
  const bool main = input.button() == 0;
  size_t pane = frame->PaneAt(pixel).value_or(0);
  std::optional<v1::Touch> answer;
  if (input.phase() == v1::POINTER_PHASE_DOWN) {
    if (main) Lift(input.id(), /*meant=*/false);
    if (pointers_.size() == kMostPointers)
      return wire::FieldError(
          v1::REASON_OUT_OF_RANGE, "input.pointer.id",
          fmt::format("would be one more than the {} that may be down", kMostPointers));
    ASSIGN_OR_RETURN(Pointer pressed, Press(input, *frame, pane));
    answer = *event.mutable_touch() = pressed.touch;
    if (main) pointers_.emplace(input.id(), std::move(pressed));
  }
  const auto down = main ? pointers_.find(input.id()) : pointers_.end();
  if (down != pointers_.end()) pane = down->second.pane;
  const scene::PickRay line = frame->Through(pane, pixel);
  scene::Write(line.ray.position, *event.mutable_origin());
  scene::Write(line.direction(), *event.mutable_direction());
  if (down != pointers_.end()) {
    Pointer& pointer = down->second;
    *event.mutable_touch() = pointer.touch;
    if (pointer.drag) {
      pointer.drag->Move(line, pixel / static_cast<double>(frame->shot->size.height),
                         SecondsOf(input));
      scene::DragBody(*scene_, *pointer.grip, pointer.drag->target());
    }
    if (input.phase() >= v1::POINTER_PHASE_UP)
      Lift(input.id(), input.phase() == v1::POINTER_PHASE_UP);
  }
  scene_->inputs().Send(viewer_, event);
  if (const std::string& button = event.touch().button(); input.phase() == v1::POINTER_PHASE_UP &&
                                                          !button.empty() &&
                                                          button == frame->ButtonAt(pixel)) {
    event.set_kind(v1::INPUT_EVENT_KIND_PRESSED);
    scene_->inputs().Send(viewer_, std::move(event));
  }
  return answer;
}

absl::StatusOr<ViewInput::Pointer> ViewInput::Press(const v1::PointerInput& input,
                                                    const SeenFrame& frame, size_t pane) {
  const glm::dvec2 pixel = scene::ToGlm(input.pixel());
  Pointer pointer{.pane = pane};
  pointer.touch.set_pointer(input.id());
  if (input.button() == 0) pointer.touch.set_button(frame.ButtonAt(pixel));
  if (!pointer.touch.button().empty() || !frame.PaneAt(pixel)) return pointer;
  const scene::PickRay line = frame.Through(pane, pixel);
  ASSIGN_OR_RETURN(auto pick_hit, CastPickRay(frame, When::kAtFrame, line));
  if (!pick_hit) {
    ASSIGN_OR_RETURN(pick_hit, CastPickRay(frame, When::kNow, line));
  }
  if (!pick_hit) return pointer;
  *pointer.touch.mutable_hit() = pick_hit->hit();

  using Mode = scene::Grabbing::Mode;
  const scene::PhysicsSettings physics = scene_->lookup().find({})->core<scene::Settings>().physics;
  scene::Grabbing grab_settings = physics.grab;
  if (grab_settings.mode != Mode::kNone && input.drag() != v1::DRAG_MODE_UNSPECIFIED)
    grab_settings.mode = static_cast<Mode>(input.drag());
  if (input.button() != 0 || pick_hit->body().empty() || grab_settings.mode == Mode::kNone ||
      !(edits_ || grab_settings.anyone))
    return pointer;
  pointer.grip =
      scene::GrabBody(*scene_, pick_hit->body(), viewer_.id, scene::ToGlm(pick_hit->in_body()));
  if (!pointer.grip) return pointer;
  pointer.touch.set_held(pick_hit->body());
  pointer.drag.emplace(grab_settings, physics.up.direction(), line,
                       scene::ToGlm(pick_hit->hit().point()),
                       pixel / static_cast<double>(frame.shot->size.height), SecondsOf(input));
  return pointer;
}

void ViewInput::Lift(uint32_t id, bool meant) {
  const auto entry = pointers_.extract(id);
  if (entry.empty() || !entry.mapped().grip) return;
  scene::ReleaseBody(*scene_, *entry.mapped().grip,
                     meant ? entry.mapped().drag->Velocity() : glm::dvec3(0));
}

}  // namespace scenecast::stream
