// How much of each light gets through the emitters that are shaded as smoke.
#pragma once

#include "server/batch/cull_view.h"
#include "server/batch/items/item_store.h"
#include "server/batch/light_plan.h"

namespace scenecast::batch {

// Each map looks at one emitter from one light, or from the sky. A texel has the transmittance at
// 16 depths, in a byte each. smoke.glsl gives the rest of the layout. Empty if no such emitter
// shows.
std::vector<glm::uvec4> DrawSmokeMaps(const ItemStore& store, std::span<const PlacedLight> lights,
                                      const CullView& view);

}  // namespace scenecast::batch
