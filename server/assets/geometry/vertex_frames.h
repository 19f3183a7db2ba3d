// Works out the normals and tangents that a geometry lacks.
#pragma once

#include "server/assets/geometry/geometry.h"

namespace scenecast::assets {

// `geometry` has been checked, and has its indices. Its own are made of unit length and square.
absl::Status CompleteFrames(Geometry& geometry, const FinishOptions& options);

}  // namespace scenecast::assets
