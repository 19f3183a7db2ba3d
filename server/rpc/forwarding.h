// Takes a call to wherever its scene is.
#pragma once

#include "server/rpc/caller.h"

namespace grpc {
class ServerContext;
}

namespace scenecast::fleet {
class Fleet;
}

namespace scenecast::rpc {

// How the two sides of a call take turns.
enum class Pace {
  // One request.
  kSingle,
  // All the requests, and then the answer.
  kUpload,
  // An answer to each request.
  kLockstep,
  // An answer to the first, and then freely.
  kOpening,
  kFree,
};

// A call as far as it has been read.
struct Passage {
  const google::protobuf::Message& first;
  std::function<bool(const google::protobuf::Message&)> write;
  Pace pace = Pace::kSingle;
  std::function<bool(google::protobuf::Message&)> read{};
  // More has been read, or something written, so it cannot be tried again.
  bool begun = false;
};

// Runs `attempt`. In a fleet, which may be null, it forwards the call if that names another server,
// and tries again while the scene is changing hands.
absl::Status Reach(fleet::Fleet* fleet, grpc::ServerContext& context, const Caller& caller,
                   Passage& passage,
                   const std::function<absl::Status(const scene::Visitor&)>& attempt);

}  // namespace scenecast::rpc
