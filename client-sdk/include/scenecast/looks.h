// Named looks: lighting and a camera, as ordinary values of a scene.
#pragma once

#include <string_view>

#include <absl/status/statusor.h>
#include <scenecast/types.h>

namespace scenecast {

// "studio" makes a product photograph of any content, and "none" is empty. Pass it to
// Edit::SetScene, as it is or changed.
absl::StatusOr<Scene> Look(std::string_view name);

}  // namespace scenecast
