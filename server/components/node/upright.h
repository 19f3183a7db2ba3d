// What a scene whose up is +Z adds to the nodes that are written to it. So a record means the same
// in any scene, and changing a scene's up turns nothing.
#pragma once

#include <optional>

#include "scenecast/v1/scene.pb.h"

namespace scenecast::scene {

// Nothing if the patch lacks none of it.
std::optional<v1::Node> WithZUp(const v1::Node& patch);

// For a node that is read from such a scene, so that writing it back does not turn it.
void StateYUp(v1::Node& stored);
// Both of those, for the emitters of a scene's effects.
void StateUpOfEffects(v1::UpAxis axis, v1::Scene& scene);

// Of a Node or a FreeCamera.
template <typename Aimed>
void AimWithZUp(Aimed& aimed) {
  if (aimed.has_look_at() && !aimed.has_up()) aimed.mutable_up()->set_z(1);
}

}  // namespace scenecast::scene
