// Answers a request for one picture.
#pragma once

#include "scenecast/v1/still.pb.h"
#include "server/stream/render_thread.h"

namespace scenecast::stream {

struct StillCaller {
  // False if the client has gone.
  std::function<bool(const v1::RenderResponse&)> send;
  // Whether the call is cancelled or about to pass its deadline.
  std::function<bool()> giving_up;
  // For the request's commit.
  scene::CommitGuard guard;
};

// Blocks the calling thread, which also does the encoding.
absl::Status RenderStill(const std::shared_ptr<scene::Scene>& scene,
                         const v1::RenderRequest& request, RenderThread& render_thread,
                         MemoryBudget& memory, const StillCaller& caller);

}  // namespace scenecast::stream
