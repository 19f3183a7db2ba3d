#include "server/stream/camera_input_buffer.h"

#include "server/scene/field_rules.h"
#include "server/scene/scene_clock.h"
#include "wire/errors.h"

namespace scenecast::stream {
namespace {

// In seconds, of a controller between two frames.
constexpr double kLongestStep = 0.5;

absl::Status NoController(const std::string& field) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field, "is set; the shot has no controller");
}

}  // namespace

absl::Status CameraInputBuffer::Take(const v1::OpenView& request,
                                     const std::shared_ptr<const scene::Shot>& shot) {
  std::optional<scene::RigPose> reached;
  if (request.has_controller_pose()) {
    if (!shot->controller) return NoController("controller_pose");
    RETURN_IF_ERROR(
        wire::InField("controller_pose", scene::CheckFields(request.controller_pose())));
    reached = scene::ToRigPose(request.controller_pose());
  }
  shot_ = shot;
  if (shot->controller) fresh_.emplace(shot, reached);
  return absl::OkStatus();
}

absl::Status CameraInputBuffer::Take(const v1::ViewUpdate& update,
                                     const std::shared_ptr<const scene::Shot>& shot) {
  const bool continues = scene::Rig::Continues(*shot_, *shot);
  std::optional<scene::Gesture> gesture = continues ? gesture_ : std::nullopt;
  if (update.has_input()) {
    if (!shot->controller) return NoController("input");
    if (!gesture) gesture.emplace();
    RETURN_IF_ERROR(wire::InField("input", gesture->Add(update.input(), *shot->controller)));
  }
  shot_ = shot;
  gesture_ = gesture;
  if (!continues && shot->controller) fresh_.emplace(shot);
  return absl::OkStatus();
}

void CameraInputBuffer::Steer(std::optional<scene::Rig>& rig, double seconds_since_last) {
  if (fresh_) rig = std::exchange(fresh_, std::nullopt);
  if (!shot_->controller) return rig.reset();
  // A camera at rest has no time to make up, and one that was held up makes up little.
  rig->Elapse(
      std::min(seconds_since_last, rig->moving() ? kLongestStep : 1.0 / scene::kTicksPerSecond));
  rig->Configure(shot_);
  if (gesture_) rig->Feed(*std::exchange(gesture_, std::nullopt));
}

}  // namespace scenecast::stream
