// The components that move a node or its parts on the scene's clock. playback.h says how far they
// have got.
#pragma once

#include <optional>

#include "server/model/record.h"

namespace scenecast::v1 {
class Animation;
class Motion;
class Spin;
}  // namespace scenecast::v1

namespace scenecast::scene {

struct Timed : Component {
  bool loop = true;
  double speed = 1;
  // Where to start.
  std::optional<double> time;
};

struct Animation : Timed {
  static constexpr std::string_view kAll = "*";

  std::optional<std::string> clip;
  double fade_seconds = 0;
};

struct Motion : Timed {
  // By the part's name, which is empty for the node itself.
  absl::flat_hash_map<std::string, std::vector<sim::Keyframes>> tracks;
  double seconds = 0;

  bool moves_parts() const;
};

// Its time is an angle in degrees.
struct Spin : Timed {
  glm::dvec3 axis{0, 1, 0};
};

absl::StatusOr<Animation> CompileAnimation(const v1::Animation& message);
absl::StatusOr<Motion> CompileMotion(const v1::Motion& message);
absl::StatusOr<Spin> CompileSpin(const v1::Spin& message);

}  // namespace scenecast::scene
