// Takes a call to the server that has its scene.
#pragma once

#include "server/base/call/call.h"
#include "server/scene/catalog.h"

namespace scenecast::fleet {

class Fleet;

// A call as far as it has been read.
struct ForwardableCall {
  Call& call;
  const google::protobuf::MethodDescriptor& method;
  const google::protobuf::Message& first;
  StreamShape shape = StreamShape::kSingle;
  // A follower of the scene will do, if the client asks for one.
  bool may_follow = false;
  // More has been read, or something written, so it cannot be tried again.
  bool begun = false;
  // As in Call, of the client that the call first came from.
  std::vector<std::string> certificate_names{};
};

// Runs `attempt`. It forwards the call if that names another server, and tries again while the
// scene is changing hands.
absl::Status Route(Fleet& fleet, ForwardableCall& call, scene::Scope scope,
                   const std::function<absl::Status(const scene::RoutingContext&)>& attempt);

}  // namespace scenecast::fleet
