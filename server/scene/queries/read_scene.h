// Reading a scene back as it was authored.
#pragma once

#include "server/scene/scene.h"

namespace scenecast::scene {

// Calls `send` with each piece of one snapshot, until it returns false.
absl::Status ReadSnapshot(Scene& scene, const v1::ReadSceneRequest& request,
                          const std::function<bool(const v1::ReadSceneResponse&)>& send);

}  // namespace scenecast::scene
