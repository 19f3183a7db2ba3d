// A pipeline of commits to one scene.
#pragma once

#include "server/rpc/pipe.h"
#include "server/scene/scene.h"

namespace scenecast::rpc {

// `message` is the stream's first. The caller's thread reads and joins the messages, while another
// commits all that have come, so that they share a write to the disk. An error is a misuse of the
// stream.
absl::Status RunCommitStream(scene::Scene& scene, const scene::CommitGuard& guard,
                             v1::CommitRequest message,
                             const Pipe<v1::CommitRequest, v1::CommitResult>& pipe);

}  // namespace scenecast::rpc
