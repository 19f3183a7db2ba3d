// Adds a file to a scene, by its extension.
#pragma once

#include <scenecast/remote_scene.h>

namespace scenecast::viewer {

// A scene file or an exported scene is merged in. A model becomes a new node at `position`, whose
// ID this returns.
absl::StatusOr<std::string> AddFile(const RemoteScene& scene, const std::filesystem::path& path,
                                    const glm::dvec3& position);

}  // namespace scenecast::viewer
