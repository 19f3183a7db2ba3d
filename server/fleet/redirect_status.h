// The failures that say that a scene is not here. Each is SCENE_MOVED, after which a call may be
// made again.
#pragma once

#include "server/store/postgres/leases.h"

namespace scenecast::fleet {

// `fate` reads as "is changing hands".
absl::Status Moved(const std::string& scene, const char* fate);
bool IsMoved(const absl::Status& status);

// The owner stays within this process.
absl::Status Elsewhere(const std::string& scene, const store::Member& owner);
std::optional<store::Member> OwnerIn(const absl::Status& status);

}  // namespace scenecast::fleet
