// The systems that every scene has.
#pragma once

#include "server/simulation/system.h"

namespace scenecast::scene {

// In the order that they run. One that moves nodes comes before those that follow nodes.
std::vector<std::unique_ptr<System>> NewSystems(const Services& services);

}  // namespace scenecast::scene
