// Puts a scene's saved viewpoint into a shot.
#pragma once

#include "server/replica/overrides.h"

namespace scenecast::scene {

// Fills in what the shot leaves out, and clears its `saved_viewpoint`. What the viewpoint names and
// the scene no longer has is left out. An error's field starts with "shot".
absl::Status ApplySavedViewpoint(const Lookup& scene, assets::AssetCache& cache, v1::Shot& shot);

}  // namespace scenecast::scene
