// Reading a scene back as it was authored.
#pragma once

#include "server/scene/scene.h"

namespace scenecast::scene {

// Calls `send` with each piece of one snapshot, until it returns false. `readable` is as in
// Selection.
absl::Status ReadSnapshot(Scene& scene, const v1::ReadSceneRequest& request,
                          const std::function<bool(const v1::ReadSceneResponse&)>& send,
                          const std::string& readable = "");

}  // namespace scenecast::scene
