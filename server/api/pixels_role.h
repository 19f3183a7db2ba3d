// What a caller with the pixels role may ask to see. Its errors never name anything of the scene
// that the request did not.
#pragma once

#include <absl/status/status.h>

#include "scenecast/v1/shot.pb.h"
#include "server/model/lookup.h"

namespace scenecast::api {

// With `resume`, the shot's overrides may name what is gone.
absl::Status CheckShotForPixelsRole(const v1::Shot& shot, const scene::Lookup& scene, bool resume);

// Where missing nodes are passed over, a hidden one must not be told from them by its effect.
void DropOverridesOfHiddenNodes(v1::Shot& shot, const scene::Lookup& scene);

}  // namespace scenecast::api
