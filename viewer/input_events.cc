#include "viewer/input_events.h"

#include <algorithm>

namespace scenecast::viewer {
namespace {

std::string LowerCase(const char* name) {
  std::string text = name == nullptr || *name == '\0' ? "unknown" : name;
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

uint32_t ButtonOf(uint8_t button) {
  if (button == SDL_BUTTON_RIGHT) return 1;
  return button == SDL_BUTTON_MIDDLE ? 2 : std::min(button - 1, 31);
}

// In points.
std::optional<PointerInput> PointerOf(const SDL_Event& event, const glm::dvec2& window) {
  const auto finger = [&](PointerPhase phase) {
    return PointerInput{
        .phase = phase,
        .id = 1 + static_cast<uint32_t>(static_cast<uint64_t>(event.tfinger.fingerId) % UINT32_MAX),
        .pixel = glm::dvec2(event.tfinger.x, event.tfinger.y) * window,
        .motion = glm::dvec2(event.tfinger.dx, event.tfinger.dy) * window};
  };
  glm::ivec2 cursor(0);
  switch (event.type) {
    case SDL_FINGERDOWN:
      return finger(PointerPhase::kDown);
    case SDL_FINGERMOTION:
      return finger(PointerPhase::kMove);
    case SDL_FINGERUP:
      return finger(PointerPhase::kUp);
    // SDL makes a mouse of the first finger too, which is for the panels.
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
      if (event.button.which == SDL_TOUCH_MOUSEID) break;
      return PointerInput{
          .phase = event.type == SDL_MOUSEBUTTONUP ? PointerPhase::kUp : PointerPhase::kDown,
          .button = ButtonOf(event.button.button),
          .pixel = glm::dvec2(event.button.x, event.button.y) + 0.5};
    case SDL_MOUSEMOTION:
      if (event.motion.which == SDL_TOUCH_MOUSEID) break;
      return PointerInput{.phase = PointerPhase::kMove,
                          .pixel = glm::dvec2(event.motion.x, event.motion.y) + 0.5,
                          .motion = glm::dvec2(event.motion.xrel, event.motion.yrel)};
    case SDL_MOUSEWHEEL:
      SDL_GetMouseState(&cursor.x, &cursor.y);
      return PointerInput{.phase = PointerPhase::kMove,
                          .pixel = glm::dvec2(cursor) + 0.5,
                          .wheel = glm::dvec2(event.wheel.preciseX, event.wheel.preciseY)};
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Input> InputOf(const SDL_Event& event, const Placement& placement,
                             const glm::dvec2& window_points) {
  if (std::optional<PointerInput> pointer = PointerOf(event, window_points)) {
    pointer->pixel = placement.PixelAt(*pointer->pixel);
    if (pointer->motion) *pointer->motion /= placement.points_a_pixel;
    pointer->seconds = event.common.timestamp / 1000.0;
    return Input{*pointer};
  }
  if ((event.type == SDL_KEYDOWN || event.type == SDL_KEYUP) && event.key.repeat == 0)
    return Input{KeyInput{LowerCase(SDL_GetScancodeName(event.key.keysym.scancode)),
                          event.type == SDL_KEYDOWN}};
  if (event.type == SDL_CONTROLLERBUTTONDOWN || event.type == SDL_CONTROLLERBUTTONUP) {
    return Input{GamepadInput{static_cast<uint32_t>(event.cbutton.which),
                              LowerCase(SDL_GameControllerGetStringForButton(
                                  static_cast<SDL_GameControllerButton>(event.cbutton.button))),
                              event.type == SDL_CONTROLLERBUTTONDOWN ? 1.0 : 0.0}};
  }
  if (event.type != SDL_CONTROLLERAXISMOTION) return std::nullopt;
  // A stick at rest is seldom at 0.
  constexpr double kDead = 0.15;
  const double tilt =
      std::clamp((std::abs(event.caxis.value / 32767.0) - kDead) / (1 - kDead), 0.0, 1.0);
  return Input{GamepadInput{static_cast<uint32_t>(event.caxis.which),
                            LowerCase(SDL_GameControllerGetStringForAxis(
                                static_cast<SDL_GameControllerAxis>(event.caxis.axis))),
                            event.caxis.value < 0 ? -tilt : tilt}};
}

}  // namespace scenecast::viewer
