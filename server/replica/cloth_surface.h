// Gives a cloth's mesh the shape that was simulated.
#pragma once

#include "server/model/record.h"

namespace scenecast::scene {

// If the node's cloth has simulated vertices, they are moved into a copy of its mesh, which has
// both sides. `earlier` is the node as it was last drawn, or null. The new geometry then takes the
// place of the old on the GPU.
RecordRef WithClothSurface(RecordRef node, const Record* earlier);

}  // namespace scenecast::scene
