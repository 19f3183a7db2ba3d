// The way from any transport to a handler.
#pragma once

#include "server/api/methods.h"

namespace scenecast::api {

// Checks the call's token and role before it reads anything, takes the call to its scene, counts it
// against its quota, and runs its handler. It blocks until that returns.
absl::Status Dispatch(Backend& backend, const Method& method, Call& call);

// The part of that which follows the reading of the first request, for a call about one scene.
absl::Status RouteToScene(const Method& method, Context& context, google::protobuf::Message& first,
                          const std::string& name);

}  // namespace scenecast::api
