// What a handler gets besides its first request.
#pragma once

#include "server/api/backend.h"
#include "server/api/caller.h"
#include "server/base/call/call.h"

namespace scenecast::api {

struct Context {
  Backend& backend;
  const Caller& caller;
  Call& call;
  // These two are for a method that is routed. The scene is null unless it is routed to one that
  // exists.
  scene::RoutingContext routing{};
  std::shared_ptr<scene::Scene> scene{};
};

// For a stream whose first message alone has that field.
absl::Status MustStartWith(const char* field);

}  // namespace scenecast::api
