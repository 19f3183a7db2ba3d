// The trail component.
#pragma once

#include <cmath>

#include <glm/glm.hpp>

#include "server/model/record.h"

namespace scenecast::v1 {
class Trail;
}

namespace scenecast::scene {

inline constexpr Quantity kTrailPoints{&Limits::max_trail_points,
                                       "points of trails in the scene, at 60 a second,"};

struct Trail : Component {
  // How long a point lasts.
  double ticks = 0;
  // A scene material, or empty.
  std::string material;
  float width = 0.1F;
  float end_width = 0;
  // Linear, with straight alpha.
  glm::vec4 color{1};
  glm::vec4 end_color{0};
  double jump_distance = HUGE_VAL;
  bool fog = true;

  uint64_t whole_ticks() const { return static_cast<uint64_t>(std::ceil(ticks)); }
  // One for each tick, one where the tail ends, and one where the node is now.
  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kTrailPoints, whole_ticks() + 2);
  }
};

absl::StatusOr<Trail> CompileTrail(const v1::Trail& message);

}  // namespace scenecast::scene
