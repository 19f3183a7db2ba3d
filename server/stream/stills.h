// Answers a request for stills of one scene.
#pragma once

#include "scenecast/v1/still.pb.h"
#include "server/scheduler/render_pool.h"

namespace scenecast::stream {

struct StillCaller {
  // Whether the call is cancelled or about to pass its deadline.
  std::function<bool()> giving_up;
  // For the request's commit.
  scene::CommitGuard guard;
  // Another client needs its memory.
  MemoryBudget::Loan::Revoke end{};
  // It may know the camera's settings.
  bool reads = true;
};

// It may take the pieces for itself. False if the client has gone.
using TakeStills = std::function<bool(v1::RenderManyResponse& response, bool last)>;

// Blocks the calling thread.
absl::Status RenderStills(const std::shared_ptr<scene::Scene>& scene, v1::SceneStills request,
                          scheduler::RenderPool& pool, MemoryBudget& memory,
                          const StillCaller& caller, const TakeStills& take);

}  // namespace scenecast::stream
