#include "server/replica/camera_controller.h"

#include "server/components/node/placement.h"
#include "server/sim/unit_vector.h"

namespace scenecast::scene {
namespace {

using Mode = ControllerSettings::Mode;

constexpr double kPi = glm::pi<double>();
// With less than this left to do, it is all done at once.
constexpr double kNegligible = 1e-4;
constexpr glm::dvec3 kAhead(0, 0, -1);

constexpr double kShortestVector = 1e-9;

// A share of the shortest turn between two unit vectors. Opposite ones turn about `axis`.
glm::dquat Between(const glm::dvec3& from, const glm::dvec3& to, const glm::dvec3& axis,
                   double share = 1) {
  const glm::dvec3 normal = glm::cross(from, to);
  return glm::angleAxis(share * std::atan2(glm::length(normal), glm::dot(from, to)),
                        sim::UnitOr(normal, axis, kShortestVector));
}

// Of what has that way to its right.
double HeadingOf(const glm::dvec3& right, UpAxis up) {
  return std::atan2(-up.ToUpright(right).z, right.x);
}

}  // namespace

CameraController::CameraController(std::shared_ptr<const Shot> shot,
                                   const std::optional<ControllerPose>& reached)
    : shot_(std::move(shot)),
      start_pose_(settings().start),
      reached_(reached),
      start_distance_(settings().distance) {}

bool CameraController::Continues(const Shot& before, const Shot& after) {
  const auto start = [](const Shot& shot) {
    const ControllerSettings& controller = *shot.controller;
    const Pane& pane = shot.panes.front();
    const Viewpoint own = pane.free_camera.value_or(Viewpoint());
    return std::tuple(controller.mode, controller.target, controller.node, controller.radius,
                      pane.camera, own.position, own.rotation);
  };
  return before.controller && after.controller && start(before) == start(after) &&
         (!after.controller->start || before.controller->start == after.controller->start);
}

void CameraController::Feed(const Gesture& gesture) {
  left_.amounts += gesture.amounts;
  if (gesture.amounts[2].x != 0) left_.cursor = gesture.cursor;
  if (gesture.amounts[0] != glm::dvec2(0)) left_.turn_about = gesture.turn_about;
  if (gesture.move) left_.move = gesture.move;
  flight_.reset();
  if (gesture.flight) flight_ = {*gesture.flight};
}

ControllerPose CameraController::pose() const {
  return {state_->pivot - state_->rotation * kAhead * state_->distance, state_->rotation,
          state_->distance};
}

bool CameraController::moving() const {
  return left_.amounts != glm::dmat3x2(0) || velocity_ != glm::dvec3(0) || flight_ || lagging_;
}

glm::dvec3 CameraController::Up() const {
  return Is(Mode::kGlobe) ? sim::UnitOr(state_->pivot - Center(), {0, 0, 1}, kShortestVector)
                          : up_.direction();
}

double CameraController::Allowed(double distance) const {
  const glm::dvec2 range =
      first_distance_ * (settings().within_content ? glm::dvec2(0.05, 4) : glm::dvec2(0.001, 1000));
  const double most = settings().max_distance.value_or(
      std::max(std::min(range.y, 1e12), settings().min_distance.value_or(0)));
  return std::min(std::max(distance, settings().min_distance.value_or(std::max(range.x, 1e-6))),
                  most);
}

Viewpoint CameraController::ViewOf(const SceneInputs& inputs) const {
  Viewpoint view = inputs.base;
  view.position = pose().position;
  view.rotation = state_->rotation;
  Camera& lens = view.lens;
  if (lens.orthographic_height) *lens.orthographic_height *= state_->distance / first_distance_;
  // Automatic framing fits its clip planes to its own pose.
  if (lens.written == nullptr || lens.fit) {
    lens.near = std::min(lens.near, state_->distance / 20);
    lens.far += glm::distance(view.position, inputs.base.position);
  }
  return view;
}

std::optional<glm::dvec3> CameraController::HitOnGlobe(const SceneInputs& inputs,
                                                       const glm::dvec2& cursor) const {
  const Viewpoint view = ViewOf(inputs);
  const glm::dvec3 start = view.PointAt(cursor, 0, inputs.size);
  const glm::dvec3 way = glm::normalize(view.PointAt(cursor, 1, inputs.size) - start);
  const glm::dvec3 from = view.position + start - Center();
  const double nearest = -glm::dot(from, way);
  const double half2 =
      settings().radius * settings().radius - glm::dot(from, from) + nearest * nearest;
  if (half2 < 0 || nearest <= std::sqrt(half2)) return std::nullopt;
  return from + way * (nearest - std::sqrt(half2));
}

void CameraController::Aim(const glm::dvec3& eye, const glm::dvec3& pivot) {
  const glm::dvec3 ahead = state_->rotation * kAhead;
  state_->pivot = pivot;
  if (eye == pivot) return;
  state_->rotation = Between(ahead, sim::UnitOr(pivot - eye, ahead, kShortestVector),
                             state_->rotation * glm::dvec3(0, 1, 0)) *
                     state_->rotation;
  state_->distance = glm::distance(eye, pivot);
}

void CameraController::Start(const SceneInputs& inputs) {
  const Viewpoint& base = inputs.base;
  const assets::Bounds content = inputs.content();
  const glm::dvec3 ahead = base.rotation * kAhead;
  const double depth = content.empty() ? 0 : glm::dot(content.center() - base.position, ahead);
  first_distance_ = start_distance_.value_or(depth > base.lens.near ? depth : 5);
  state_ = {base.position + ahead * first_distance_, base.rotation, first_distance_};
  if (Is(Mode::kGlobe)) {
    const glm::dvec3 out =
        sim::UnitOr(base.position - Center(), -ahead, kShortestVector) * settings().radius;
    const bool outside = glm::distance(base.position, Center()) > settings().radius;
    Aim(outside ? base.position : Center() + 3.0 * out,
        Center() + HitOnGlobe(inputs, glm::dvec2(0.5)).value_or(out));
  } else if (inputs.followed || settings().target) {
    Aim(base.position, Center() + inputs.followed.value_or(sim::Pose()).position);
  }
  first_distance_ = state_->distance = std::max(start_distance_.value_or(state_->distance), 1e-6);
  const auto state_of = [](const ControllerPose& pose) {
    return State{pose.position + pose.rotation * kAhead * pose.distance, pose.rotation,
                 pose.distance};
  };
  home_ = start_pose_ ? state_of(*start_pose_) : *state_;
  state_ = reached_ ? state_of(*reached_) : home_;
}

void CameraController::Follow(const sim::Pose& followed, double share) {
  const glm::dvec4 wanted(followed.position,
                          HeadingOf(followed.rotation * glm::dvec3(1, 0, 0), up_));
  if (!anchor_) anchor_ = wanted;
  glm::dvec4 step = wanted - *anchor_;
  step.w = settings().turn_with_node ? std::remainder(step.w, 2 * kPi) : 0;
  lagging_ = share < 1 &&
             glm::length(glm::dvec3(step)) / state_->distance + std::abs(step.w) > kNegligible;
  if (lagging_) step *= share;
  const glm::dquat turn = glm::angleAxis(step.w, Up());
  state_->pivot = glm::dvec3(*anchor_ + step) + turn * (state_->pivot - glm::dvec3(*anchor_));
  state_->rotation = turn * state_->rotation;
  *anchor_ += step;
}

void CameraController::Turn(const glm::dvec2& radians, double roll) {
  const glm::dvec3 eye = pose().position;
  glm::dquat& rotation = state_->rotation;
  const glm::dquat before = rotation;
  if (settings().lock_roll) {
    const glm::dvec3 up = Up();
    const glm::dvec3 ahead = rotation * kAhead;
    // At a pole, only the camera's own right says which way it faces.
    const glm::dvec3 side = glm::cross(ahead, up);
    glm::dvec3 right = glm::length(side) > 1e-5 ? side : rotation * glm::dvec3(1, 0, 0);
    right = glm::normalize(right - up * glm::dot(right, up));
    const double pitch = std::atan2(glm::dot(ahead, up), glm::length(side)) - radians.y;
    double yaw = -radians.x;
    if (const std::optional<glm::dvec2>& limits = settings().yaw) {
      const double half = (limits->y - limits->x) / 2;
      const double from_middle = std::remainder(HeadingOf(right, up_) - limits->x - half, 2 * kPi);
      if (half < kPi) yaw = std::clamp(from_middle + yaw, -half, half) - from_middle;
    }
    rotation = glm::angleAxis(yaw, up) *
               glm::quat_cast(glm::dmat3(right, up, glm::cross(right, up))) *
               glm::angleAxis(std::clamp(pitch, settings().min_pitch, settings().max_pitch),
                              glm::dvec3(1, 0, 0));
  } else if (const glm::dvec3 axis(-radians.y, -radians.x, roll); axis != glm::dvec3(0)) {
    rotation *= glm::angleAxis(glm::length(axis), sim::UnitOr(axis, kAhead, kShortestVector));
  }
  rotation = glm::normalize(rotation);
  if (Is(Mode::kFly)) state_->pivot = eye + rotation * kAhead * state_->distance;
  if (const std::optional<glm::dvec3>& about = left_.turn_about;
      about && Is(Mode::kOrbit) && radians != glm::dvec2(0))
    state_->pivot = *about + rotation * (glm::inverse(before) * (state_->pivot - *about));
}

void CameraController::Revolve(const glm::dquat& rotation) {
  state_->pivot = Center() + rotation * Up() * settings().radius;
  state_->rotation = rotation * state_->rotation;
}

void CameraController::Travel(const glm::dvec3& way) {
  if (!Is(Mode::kGlobe)) {
    state_->pivot = glm::clamp(state_->pivot + state_->rotation * way, -1e12, 1e12);
    return;
  }
  const glm::dvec3 right = state_->rotation * glm::dvec3(1, 0, 0);
  const glm::dvec3 along = right * way.x + glm::cross(Up(), right) * (way.y - way.z);
  Revolve(glm::angleAxis(glm::length(along) / settings().radius,
                         sim::UnitOr(glm::cross(Up(), along), right, kShortestVector)));
}

void CameraController::Zoom(double steps, const SceneInputs& inputs) {
  const double ratio = std::pow(0.88, std::clamp(steps, -100.0, 100.0));
  const Viewpoint view = ViewOf(inputs);
  const glm::dvec3 reach = view.PointAt(left_.cursor, state_->distance, inputs.size);
  if (Is(Mode::kFly)) return Travel(glm::inverse(view.rotation) * reach * (1 - ratio));
  const std::optional<glm::dvec3> held =
      Is(Mode::kGlobe) ? HitOnGlobe(inputs, left_.cursor) : std::nullopt;
  const double before = std::exchange(state_->distance, Allowed(state_->distance * ratio));
  if (!Is(Mode::kGlobe)) {
    state_->pivot = glm::mix(view.position + reach, state_->pivot, state_->distance / before);
  } else if (const std::optional<glm::dvec3> now = HitOnGlobe(inputs, left_.cursor); held && now) {
    Revolve(Between(glm::normalize(*now), glm::normalize(*held), Up()));
  }
}

void CameraController::TakeOff(const SceneInputs& inputs) {
  flight_->from = state_;
  Gesture::Flight& plan = flight_->plan;
  if (plan.home) plan = {home_.pivot, home_.distance, std::nullopt, home_.rotation, plan.seconds};
  if (std::exchange(plan.upright, false)) plan.rotation = up_.rotation() * *plan.rotation;
  if (!plan.target) plan.target = state_->pivot;
  if (!plan.radius) return;
  constexpr double kMargin = 1.1;
  const Camera& lens = inputs.base.lens;
  const glm::dvec2 half = lens.HalfExtentAt(1, inputs.size);
  const double least = std::min(half.x, half.y);
  plan.distance = kMargin * *plan.radius / least *
                  (lens.orthographic_height ? first_distance_ : std::hypot(1, least));
}

void CameraController::HoldWithinLimits(const SceneInputs& inputs) {
  state_->distance = Allowed(state_->distance);
  if (Is(Mode::kGlobe)) return;
  const glm::dvec3 point = Is(Mode::kFly) ? pose().position : state_->pivot;
  glm::dvec3 held = point;
  if (const assets::Bounds content =
          settings().within_content ? inputs.content() : assets::Bounds();
      !content.empty()) {
    // A camera that flies must be able to stand back from it.
    const double room = Is(Mode::kFly) ? 4 * first_distance_ : 0;
    held = glm::clamp(held, content.min - room, content.max + room);
  }
  state_->pivot +=
      glm::clamp(held, settings().target_limits.min, settings().target_limits.max) - point;
}

void CameraController::Fly(double seconds) {
  const Gesture::Flight& plan = flight_->plan;
  const State& from = *flight_->from;
  flight_->flown += seconds;
  const bool lands = flight_->flown >= plan.seconds;
  const double share = lands ? 1 : glm::smoothstep(0.0, plan.seconds, flight_->flown);
  state_ = from;
  state_->distance *=
      std::pow(Allowed(plan.distance.value_or(from.distance)) / from.distance, share);
  const glm::dvec3 up = Up();
  const glm::dvec3 last_up =
      Is(Mode::kGlobe) ? sim::UnitOr(*plan.target - Center(), up, kShortestVector) : up;
  const glm::dvec3 right = from.rotation * glm::dvec3(1, 0, 0);
  const glm::dquat whole = Between(up, last_up, right);
  if (plan.rotation)
    state_->rotation = glm::slerp(from.rotation, glm::inverse(whole) * *plan.rotation, share);
  if (Is(Mode::kGlobe)) {
    Revolve(Between(up, last_up, right, share));
    state_->distance += 2 * share * (1 - share) * glm::distance(up, last_up) * settings().radius;
  } else {
    state_->pivot = glm::mix(from.pivot, *plan.target, share);
  }
  if (lands) flight_.reset();
}

Viewpoint CameraController::Steer(const SceneInputs& inputs) {
  up_ = inputs.up;
  if (!state_) Start(inputs);
  const double seconds = std::exchange(seconds_, 0);
  const double inertia = settings().inertia_seconds;
  const double share = inertia > 0 ? 1 - std::exp(-seconds / inertia) : 1;
  lagging_ = false;
  if (inputs.followed) Follow(*inputs.followed, share);
  if (flight_ && !flight_->from) TakeOff(inputs);
  if (flight_) Fly(seconds);

  double left = 0;
  for (int i = 0; i < 3; ++i) left += glm::length(left_.amounts[i]);
  const glm::dmat3x2 step = left_.amounts * (left < kNegligible ? 1 : share);
  left_.amounts -= step;
  Turn(step[0] * kPi, step[2].y);
  const double height = 2 * ViewOf(inputs).lens.HalfExtentAt(state_->distance, inputs.size).y;
  const glm::dvec3 wanted = left_.move.value_or(glm::dvec3(0));
  const glm::dvec3 moved = wanted * seconds + (velocity_ - wanted) * (inertia * share);
  velocity_ =
      glm::distance(velocity_, wanted) < kNegligible ? wanted : glm::mix(velocity_, wanted, share);
  Travel(glm::dvec3(-step[1].x, step[1].y, 0) * height + moved * settings().move_speed);
  if (step[2].x != 0) Zoom(step[2].x, inputs);
  HoldWithinLimits(inputs);
  return ViewOf(inputs);
}

}  // namespace scenecast::scene
