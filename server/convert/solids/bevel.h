// Rounds the outer corners of a ring. The ring is shrunk by the radius, and then grown again.
#pragma once

#include <optional>

#include "server/convert/solids/triangulation.h"

namespace scenecast::convert {

struct BevelOptions {
  double radius = 0;
  uint32_t segments = 4;
  // In radians. A corner that turns by less is shaded as a curve, and is not rounded.
  double smooth_turn = 0;
  // The ring is revolved, so a side that lies on the Y axis is no edge of the solid.
  bool has_axis = false;
};

// A point of the rounded ring. A sharp corner is two in one place, with different normals.
struct ProfilePoint {
  // On the shrunken ring.
  glm::dvec2 center;
  // From there to the point, for a radius of 1.
  glm::dvec2 outward;
  glm::dvec2 normal;

  glm::dvec2 At(double radius) const { return center + radius * outward; }
};

using Profile = std::vector<ProfilePoint>;

// Nothing if the ring shrinks away. Whether it comes to cross itself is for the caller to check.
std::optional<Profile> Bevelled(const Ring& ring, const BevelOptions& options);

// The distinct points at that distance from the shrunken ring.
Ring RingOf(const Profile& profile, double radius);

}  // namespace scenecast::convert
