// The looks of client-sdk/looks, for scene files.
#pragma once

#include <string_view>

#include <absl/status/status.h>

#include "scenecast/v1/scene.pb.h"

namespace scenecast {

extern const std::string_view kStudioLookFile;

// Gives `scene` what it leaves out of that look. If it has cameras, they get the look's post
// effects, in place of its camera.
absl::Status AddLook(std::string_view name, v1::Scene& scene);

}  // namespace scenecast
