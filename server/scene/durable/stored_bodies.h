// The states of bodies, to and from what a store holds of them.
#pragma once

#include "scenecast/v1/stored.pb.h"
#include "server/scene/physics/body_view.h"

namespace scenecast::scene {

// By ID.
using StoredBodies = std::map<std::string, v1::StoredBody>;

// Those that differ. `now` includes all that was written up to `revision`.
StoredBodies BodiesToStore(const BodyView& stored, const BodyView& now, uint64_t revision);
BodyState BodyStateOf(const v1::StoredBody& stored);

}  // namespace scenecast::scene
