// Extrusions and revolutions of rings, with their bevels.
#pragma once

#include "server/convert/solids/bevel.h"
#include "server/convert/solids/faces.h"

namespace scenecast::convert {

// Each takes rings as ReadRings gives them, and returns false if the bevel does not fit.

// Along Z, centred on the origin.
bool Extrude(std::span<const Ring> rings, double depth, BevelOptions bevel, FaceList& faces);

struct RevolveOptions {
  // From +X toward -Z.
  double start_degrees = 0;
  double degrees = 360;
  // In a whole turn.
  uint32_t segments = 32;
};

// Around Y. No point may have a negative x.
bool Revolve(std::span<const Ring> rings, const RevolveOptions& options, BevelOptions bevel,
             FaceList& faces);

}  // namespace scenecast::convert
