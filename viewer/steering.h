// Turns drags, pinches, keys and sticks into a camera's input, and tells clicks from drags.
#pragma once

#include <list>
#include <map>
#include <utility>

#include <scenecast/types.h>

namespace scenecast::viewer {

// A drag counts only once the server has said that nothing claimed its pointer. Nothing of it is
// lost meanwhile.
class Steering {
 public:
  // `picture` is its size in pixels. With `fly`, W, A, S, D, E and C move the camera.
  void Take(const Input& input, const glm::dvec2& picture, bool fly);
  void Answer(const Touch& touch);

  // Since the last call, which was `seconds` ago.
  std::optional<CameraInput> TakeCameraInput(double seconds);
  // Drops the moves so far, also those of drags that wait for their answer.
  void ForgetMoves();
  // What the last click met, once.
  std::optional<Touch> TakeClick() { return std::exchange(click_, std::nullopt); }

  // Whether a pointer's main button is down, and has not moved far.
  bool IsClicking(uint32_t pointer) const;
  bool idle() const { return drags_.empty(); }
  // It has more to say with no more input: an answer is due, or a stick is held.
  bool busy() const;

 private:
  struct Drag {
    uint32_t pointer = 0;
    uint32_t button = 0;
    bool pans = false;
    // All in heights of the picture.
    glm::dvec2 place{0};
    double travelled = 0;
    glm::dvec2 unspent{0};
    bool down = true;
    std::optional<Touch> touch{};

    bool free() const { return touch && touch->button.empty() && touch->held.empty(); }
  };

  void TakePointer(const PointerInput& pointer, const glm::dvec2& picture);
  void Move(Drag& drag, const glm::dvec2& place, const glm::dvec2& picture);
  double Held(const char* control) const;

  std::list<Drag> drags_;
  // Of keys and the gamepad, by name.
  std::map<std::string, double> held_;
  CameraInput input_;
  glm::dvec3 move_{0};
  std::optional<Touch> click_;
};

}  // namespace scenecast::viewer
