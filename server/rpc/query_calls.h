// The handlers that ask about a scene's particles, bodies, surfaces and inputs.
#pragma once

#include "server/rpc/call.h"

namespace scenecast::rpc {

absl::Status CountParticles(Call& call);
absl::Status WatchParticles(Call& call);
absl::Status WatchContacts(Call& call);
absl::Status WatchInput(Call& call);
absl::Status CastRays(Call& call);
absl::Status FindOverlaps(Call& call);
absl::Status GetBounds(Call& call);
absl::Status GetPoses(Call& call);

}  // namespace scenecast::rpc
