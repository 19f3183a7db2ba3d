// Our exact frames beside the least that a renderer can do for the same picture.
#pragma once

#include <nlohmann/json.hpp>
#include <scenecast/scenecast.h>

namespace scenecast::bench {

// Says why it was skipped if $SCENECAST_MUJOCO_PYTHON, or else python3, has no MuJoCo.
absl::StatusOr<nlohmann::ordered_json> CompareWithMujoco(const RemoteScene& boxes, int frames);

absl::StatusOr<nlohmann::ordered_json> CompareWithGlPoints(const Client& client,
                                                           const std::string& device, size_t points,
                                                           int frames);

}  // namespace scenecast::bench
