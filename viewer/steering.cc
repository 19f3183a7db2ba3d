#include "viewer/steering.h"

#include <algorithm>

#include <glm/geometric.hpp>

namespace scenecast::viewer {
namespace {

// In heights of the picture.
constexpr double kWidestClick = 0.008;
// For each second that a stick or a trigger is held.
constexpr double kStickTurn = 0.6;
constexpr double kTriggerZoom = 8;

template <typename Sum>
void AddTo(Sum& sum, const glm::dvec2& drag) {
  if (drag != glm::dvec2(0)) sum = glm::clamp(sum.value_or(glm::dvec2(0)) + drag, -100.0, 100.0);
}

void Zoom(double steps, CameraInput& input) {
  if (steps != 0) input.zoom = std::clamp(input.zoom.value_or(0) + steps, -100.0, 100.0);
}

}  // namespace

void Steering::Take(const Input& input, const glm::dvec2& picture, bool fly) {
  if (const auto* pointer = std::get_if<PointerInput>(&input.kind)) TakePointer(*pointer, picture);
  if (const auto* key = std::get_if<KeyInput>(&input.kind))
    held_["key " + key->name] = key->down && (fly || key->name.ends_with("shift")) ? 1 : 0;
  if (const auto* pad = std::get_if<GamepadInput>(&input.kind)) held_[pad->control] = pad->value;
}

void Steering::TakePointer(const PointerInput& pointer, const glm::dvec2& picture) {
  const glm::dvec2 place = *pointer.pixel / picture.y;
  if (pointer.wheel) {
    Zoom(pointer.wheel->y, input_);
    input_.cursor = glm::clamp(*pointer.pixel / picture, 0.0, 1.0);
  }
  for (Drag& drag : drags_) {
    if (drag.pointer != pointer.id || !drag.down) continue;
    Move(drag, place, picture);
    drag.down = pointer.phase == PointerPhase::kMove || pointer.button != drag.button;
  }
  if (pointer.phase == PointerPhase::kDown)
    drags_.push_back({pointer.id, pointer.button,
                      pointer.button != 0 || Held("key left shift") + Held("key right shift") > 0,
                      place});
}

void Steering::Move(Drag& drag, const glm::dvec2& place, const glm::dvec2& picture) {
  const glm::dvec2 before = std::exchange(drag.place, place);
  drag.travelled += glm::distance(before, place);
  const auto other = std::ranges::find_if(drags_, [&](const Drag& one) {
    return one.down && one.pointer != 0 && one.pointer != drag.pointer &&
           (!one.touch || one.free());
  });
  if (drag.pointer == 0 || other == drags_.end() || (drag.touch && !drag.free())) {
    drag.unspent += place - before;
    return;
  }
  // Two fingers pinch, and neither is then a click.
  other->travelled = drag.travelled = HUGE_VAL;
  const auto gap = [&](const glm::dvec2& one) {
    return std::max(glm::distance(one, other->place), 0.01);
  };
  Zoom(std::log(gap(before) / gap(place)) / std::log(0.88), input_);
  input_.cursor = glm::clamp((place + other->place) / 2.0 * picture.y / picture, 0.0, 1.0);
  AddTo(input_.pan, (place - before) / 2.0);
}

void Steering::Answer(const Touch& touch) {
  const auto drag = std::ranges::find_if(
      drags_, [&](const Drag& one) { return !one.touch && one.pointer == touch.pointer; });
  if (drag != drags_.end()) drag->touch = touch;
}

std::optional<CameraInput> Steering::TakeCameraInput(double seconds) {
  for (Drag& drag : drags_) {
    if (drag.free() && drag.travelled > kWidestClick) {
      AddTo(drag.pans ? input_.pan : input_.turn, std::exchange(drag.unspent, {}));
      if (!drag.pans && drag.touch->hit) input_.turn_about = drag.touch->hit->point;
    }
    if (drag.touch && !drag.down && drag.button == 0 && drag.travelled <= kWidestClick)
      click_ = drag.touch;
  }
  drags_.remove_if([](const Drag& drag) { return drag.touch && !drag.down; });
  AddTo(input_.turn, glm::dvec2(Held("rightx"), Held("righty")) * (kStickTurn * seconds));
  Zoom((Held("righttrigger") - Held("lefttrigger")) * kTriggerZoom * seconds, input_);
  const glm::dvec3 move(Held("key d") - Held("key a") + Held("leftx"),
                        Held("key e") - Held("key c"),
                        Held("key s") - Held("key w") + Held("lefty"));
  if (std::exchange(move_, move) != move) input_.move = move;
  const CameraInput input = std::exchange(input_, {});
  return input.turn || input.pan || input.zoom || input.move ? std::optional(input) : std::nullopt;
}

void Steering::ForgetMoves() {
  for (Drag& drag : drags_) drag.unspent = {};
  TakeCameraInput(0);
}

bool Steering::IsClicking(uint32_t pointer) const {
  return std::ranges::any_of(drags_, [&](const Drag& drag) {
    return drag.pointer == pointer && drag.button == 0 && drag.down &&
           drag.travelled <= kWidestClick;
  });
}

bool Steering::busy() const {
  return std::ranges::any_of(drags_, [](const Drag& drag) { return !drag.touch; }) ||
         Held("rightx") != 0 || Held("righty") != 0 || Held("lefttrigger") != 0 ||
         Held("righttrigger") != 0;
}

double Steering::Held(const char* control) const {
  const auto found = held_.find(control);
  return found == held_.end() ? 0 : found->second;
}

}  // namespace scenecast::viewer
