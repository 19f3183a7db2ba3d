#include "server/stream/camera_input_buffer.h"

#include "server/model/field_rules.h"
#include "server/model/scene_clock.h"
#include "wire/status/errors.h"

namespace scenecast::stream {
namespace {

absl::Status NoController(const std::string& field) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field, "is set; the shot has no controller");
}

}  // namespace

absl::Status CameraInputBuffer::Take(const v1::OpenView& request,
                                     const std::shared_ptr<const scene::Shot>& shot) {
  std::optional<scene::ControllerPose> reached;
  if (request.has_controller_pose()) {
    if (!shot->controller) return NoController("controller_pose");
    RETURN_IF_ERROR(
        wire::InField("controller_pose", scene::CheckFields(request.controller_pose())));
    reached = scene::ToControllerPose(request.controller_pose());
  }
  shot_ = shot;
  if (shot->controller) steering_ = {shot, reached};
  if (reached && shot->controller->home_after_seconds)
    home_at_ = After(SteadyNow(), *shot->controller->home_after_seconds);
  return absl::OkStatus();
}

absl::Status CameraInputBuffer::Take(const v1::ViewUpdate& update,
                                     const std::shared_ptr<const scene::Shot>& shot, Instant now) {
  const bool continues = scene::CameraController::Continues(*shot_, *shot);
  std::optional<scene::Gesture> gesture = continues ? steering_.gesture : std::nullopt;
  if (update.has_input()) {
    if (!shot->controller) return NoController("input");
    if (!gesture) gesture.emplace();
    RETURN_IF_ERROR(wire::InField("input", gesture->Add(update.input(), *shot->controller)));
  }
  shot_ = shot;
  if (!continues) {
    steering_ = {shot->controller ? shot : nullptr};
    held_move_.reset();
  }
  steering_.gesture = gesture;
  if (gesture && gesture->move) held_move_ = gesture->move;
  if (!continues || !shot->controller->home_after_seconds ||
      held_move_.value_or(glm::dvec3(0)) != glm::dvec3(0)) {
    home_at_.reset();
  } else if (update.has_input() || (update.has_shot() && last_pose_)) {
    home_at_ = After(now, *shot->controller->home_after_seconds);
  }
  return absl::OkStatus();
}

bool CameraInputBuffer::GoHomeIfIdle(Instant now) {
  if (!home_at_ || now < *home_at_) return false;
  home_at_.reset();
  steering_.gesture = {.flight = scene::Gesture::Flight{.home = true}};
  return true;
}

void CameraInputBuffer::Resume(const std::shared_ptr<const scene::Shot>& shot,
                               Steering& steering) const {
  if (steering.first_shot != nullptr || !shot->controller) return;
  steering.first_shot = shot;
  steering.reached = last_pose_;
  if (!held_move_) return;
  if (!steering.gesture) steering.gesture.emplace();
  if (!steering.gesture->move) steering.gesture->move = held_move_;
}

}  // namespace scenecast::stream
