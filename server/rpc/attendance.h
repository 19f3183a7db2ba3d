// One client's Attend stream.
#pragma once

#include "scenecast/v1/presence.pb.h"
#include "server/rpc/pipe.h"
#include "server/scene/scene.h"

namespace scenecast::rpc {

// `message` is the stream's first.
absl::Status RunAttendance(scene::Scene& scene, v1::AttendRequest message,
                           const Pipe<v1::AttendRequest, v1::Roster>& pipe);

}  // namespace scenecast::rpc
