// The glTF extensions in which a converted model keeps what glTF has no place for. Stored scenes
// have them, so their meaning must not change. docs/reference/converted-models.md defines them.
#pragma once

#include <numbers>

#include <glm/gtc/quaternion.hpp>

namespace scenecast::assets {

inline constexpr char kSourceExtension[] = "SCENECAST_source";
inline constexpr char kJointExtension[] = "SCENECAST_joint";

// It takes +Z to +Y.
inline constexpr glm::dquat kFromZUp(std::numbers::sqrt2 / 2, -std::numbers::sqrt2 / 2, 0, 0);

}  // namespace scenecast::assets
