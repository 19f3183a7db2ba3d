// A scene on a server, with a camera that goes round it.
#pragma once

#include <scenecast/scenecast.h>

#include "tests/bench/local_scene.h"

namespace scenecast::bench {

// In metres, about the origin.
struct Orbit {
  double radius = 12;
  double height = 5;

  // A step is 2 degrees.
  glm::dvec3 PositionAt(int step) const;
  Shot ShotAt(int step, image::Size size = kFrameSize) const;
};

inline constexpr double kOrbitFovDegrees = 50;
inline constexpr Orbit kRoundBoxes;
inline constexpr Orbit kRoundBuilding{60, 22};

absl::StatusOr<RemoteScene> CreateBoxes(const Client& client);
// With the sun and the background of the boxes, and the model at each place.
absl::StatusOr<RemoteScene> CreateWithModel(const Client& client, const std::string& name,
                                            const std::string& glb,
                                            const std::vector<glm::dvec3>& places = {{0, 0, 0}});

// Moves the view's camera, and returns the packet that shows it. `take` gets those before it too.
absl::StatusOr<Packet> MoveCamera(View& view, const Shot& shot,
                                  const std::function<void(const Packet&)>& take = nullptr);

}  // namespace scenecast::bench
