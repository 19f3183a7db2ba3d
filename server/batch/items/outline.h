// Points whose convex hull is close to that of a scene's framed items.
#pragma once

#include "server/batch/items/item_store.h"

namespace scenecast::batch {

// In the world. Of many items, they are the corners of their chunks, which FramedBounds must have
// fitted.
std::vector<glm::dvec3> OutlineOf(const ItemStore& store);

}  // namespace scenecast::batch
