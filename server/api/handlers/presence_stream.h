// One client's Attend stream.
#pragma once

#include "scenecast/v1/presence.pb.h"
#include "server/base/call/pipe.h"
#include "server/scene/scene.h"

namespace scenecast::api {

// `message` is the stream's first.
absl::Status RunPresenceStream(scene::Scene& scene, v1::AttendRequest message,
                               const Pipe<v1::AttendRequest, v1::Roster>& pipe);

}  // namespace scenecast::api
