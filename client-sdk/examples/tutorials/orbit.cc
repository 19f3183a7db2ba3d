// Plays live video of the scene "model" while its own camera goes half way round, and saves the
// last frame. docs/tutorials/thin-client.md explains it.

#include <cmath>
#include <iostream>

#include <scenecast/player.h>
#include <scenecast/scenecast.h>

namespace sc = scenecast;

namespace {

// Looks at the middle of the bounds, from far enough away to see all that is in them.
sc::Shot ShotFrom(double degrees, const sc::WorldBounds& bounds) {
  const glm::dvec3 middle = (*bounds.min + *bounds.max) / 2.0;
  const double distance = glm::distance(*bounds.min, *bounds.max);
  const double angle = glm::radians(degrees);
  const glm::dvec3 direction(std::sin(angle), 0.3, std::cos(angle));
  return {640, 360, sc::FreeCamera{.position = middle + distance * direction, .look_at = middle}};
}

}  // namespace

int main() try {
  const sc::RemoteScene scene = sc::Client::Connect().value().GetScene("model").value();
  const sc::WorldBounds bounds = scene.GetBounds().value();
  sc::Player player(scene.OpenView({.shot = ShotFrom(0, bounds)}).value());
  sc::Frame frame = player.Next().value();

  for (int degrees = 10; degrees <= 180; degrees += 10) {
    const uint64_t move = player.view().Update({.shot = ShotFrom(degrees, bounds)}).value();
    while (frame.packet().input_sequence < move) frame = player.Next().value();
    // A program with a screen would show frame.ToImage() here.
  }

  const absl::Status saved = frame.ToImage().SavePng("back.png");
  std::cout << (saved.ok() ? "wrote back.png" : saved.message()) << "\n";
  return saved.ok() ? 0 : 1;
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << error.status().message() << "\n";
  return 1;
}
