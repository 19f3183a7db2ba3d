// Answers a request for one picture.
#pragma once

#include "scenecast/v1/still.pb.h"
#include "server/scheduler/render_pool.h"

namespace scenecast::stream {

struct StillCaller {
  // False if the client has gone.
  std::function<bool(const v1::RenderResponse&)> send;
  // Whether the call is cancelled or about to pass its deadline.
  std::function<bool()> giving_up;
  // For the request's commit.
  scene::CommitGuard guard;
  // Another client needs its memory.
  MemoryBudget::Loan::Revoke end{};
  // It may know the camera's settings.
  bool reads = true;
};

// Blocks the calling thread.
absl::Status RenderStill(const std::shared_ptr<scene::Scene>& scene,
                         const v1::RenderRequest& request, scheduler::RenderPool& pool,
                         MemoryBudget& memory, const StillCaller& caller);

}  // namespace scenecast::stream
