// The owner's end of a stream to a follower.
#pragma once

#include "scenecast/v1/fleet.pb.h"
#include "server/base/call/pipe.h"
#include "server/scene/scene.h"

namespace scenecast::fleet {

// Returns when the follower goes or the scene closes. Until then it counts as one of the scene's
// views.
absl::Status Lead(const std::shared_ptr<scene::Scene>& scene,
                  const Pipe<v1::FollowRequest, v1::FollowEvent>& pipe);

}  // namespace scenecast::fleet
