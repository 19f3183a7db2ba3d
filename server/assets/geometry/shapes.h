// The built-in shapes, each one metre across. Nodes scale them, so all boxes share one geometry.
#pragma once

#include "server/assets/model.h"

namespace scenecast::assets {

const std::shared_ptr<const Model>& UnitBox();
const std::shared_ptr<const Model>& UnitSphere();
// In XZ, facing +Y.
const std::shared_ptr<const Model>& UnitPlane();
// In XY, facing +Z.
const std::shared_ptr<const Model>& UnitCard();

}  // namespace scenecast::assets
