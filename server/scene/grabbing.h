// Lets pointers hold a scene's bodies. A follower passes each call on to its leader.
#pragma once

#include "server/scene/scene.h"

namespace scenecast::scene {

// As in BodyWorld. A locked node cannot be grabbed.
std::optional<Grip> GrabBody(Scene& scene, const std::string& id, const std::string& viewer,
                             const glm::dvec3& anchor);
void DragBody(Scene& scene, const Grip& grip, const glm::dvec3& target);
void ReleaseBody(Scene& scene, const Grip& grip, const std::optional<glm::dvec3>& velocity);

}  // namespace scenecast::scene
