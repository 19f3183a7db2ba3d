// The table of the service's methods: who may call each, what it counts against, and where it runs.
#pragma once

#include "server/api/context.h"

namespace scenecast::api {

enum class Routing {
  // Any server answers it.
  kLocal,
  // It goes to the server that has its scene, or would have it if it existed.
  kSceneName,
  // The same, and the scene must exist.
  kScene,
  // The same, but a follower of the scene will do.
  kSceneOrFollower,
};

// What a call counts as while it is open, besides one call. Commits and uploads are counted by
// their handlers, one at a time.
enum class Quota { kNone, kView, kWatch };

struct Policy {
  // The least. A handler asks for more where that depends on the request.
  access::Role role = access::Role::kAdmin;
  Routing routing = Routing::kScene;
  StreamShape shape = StreamShape::kSingle;
  Span span = Span::kFinite;
  Quota quota = Quota::kNone;
};

// Whether a method can serve a caller who may read only a subtree.
enum class Reach { kWholeScene, kSubtree };

struct Method {
  const google::protobuf::MethodDescriptor& descriptor;
  Policy policy;
  // These take its first request. The name is empty for a request that has none.
  const google::protobuf::Message& prototype;
  absl::StatusOr<std::string> (*scene_name)(const google::protobuf::Message&);
  std::function<absl::Status(Context&, google::protobuf::Message&)> handler;
  // The moment of its scene that the request is about, or null. The handler then gets that scene.
  const v1::Moment* (*moment)(const google::protobuf::Message&) = nullptr;
  Reach reach = Reach::kWholeScene;
};

const std::vector<Method>& AllMethods();

}  // namespace scenecast::api
