// Reads the components that a part has in its glTF node's `extras`.
#pragma once

#include "scenecast/v1/scene.pb.h"
#include "server/assets/model.h"

namespace scenecast::scene {

// They are written as in a scene file, and may be any fields of a node but its place and its
// assets. The result has passed CheckFields. An error names the part and the place in its extras.
absl::StatusOr<v1::Node> ReadComponents(const assets::ModelPart& part);

}  // namespace scenecast::scene
