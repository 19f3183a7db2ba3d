// The handlers that ask about a scene's particles, bodies, surfaces and inputs.
#pragma once

#include "scenecast/v1/service.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status CountParticles(Context& context, const v1::CountParticlesRequest& request);
absl::Status WatchParticles(Context& context, v1::WatchParticlesRequest& request);
absl::Status WatchContacts(Context& context, v1::WatchContactsRequest& request);
absl::Status WatchInput(Context& context, v1::WatchInputRequest& request);
absl::Status CastRays(Context& context, const v1::CastRaysRequest& request);
absl::Status FindOverlaps(Context& context, const v1::FindOverlapsRequest& request);
absl::Status GetBounds(Context& context, v1::GetBoundsRequest& request);
absl::Status GetPoses(Context& context, const v1::GetPosesRequest& request);

}  // namespace scenecast::api
