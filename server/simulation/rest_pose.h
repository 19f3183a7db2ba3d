// Where nodes are by their written transforms alone, with no glide, animation or simulation.
#pragma once

#include "server/model/record.h"
#include "server/sim/pose.h"

namespace scenecast::scene {

// In the world. `find` gives records as they were written.
sim::Pose RestPoseOf(const Finder& find, const std::string& id);
// Takes the node's space to the frame of `root`, which is the node itself or an ancestor. That
// frame is in metres, so the result has the root's scale in the world.
glm::dmat4 RestMatrixBelow(const Finder& find, const std::string& id, const std::string& root);

// From its parent up.
std::vector<std::string> AncestorsOf(const Finder& find, const std::string& id);

}  // namespace scenecast::scene
