// A pipeline of commits to one scene.
#pragma once

#include "server/base/call/call.h"
#include "server/scene/scene.h"

namespace scenecast::api {

// `message` is the stream's first. The caller's thread reads and joins the messages, while another
// commits all that have come, so that they share a write to the disk. An error is a misuse of the
// stream.
absl::Status RunCommitStream(scene::Scene& scene, const scene::CommitGuard& guard,
                             v1::CommitRequest message, Call& call);

}  // namespace scenecast::api
