// Answers a request for one still, as one of several.
#pragma once

#include "server/stream/stills.h"

namespace scenecast::stream {

// Blocks the calling thread. `send` returns false if the client has gone.
absl::Status RenderStill(const std::shared_ptr<scene::Scene>& scene, v1::RenderRequest request,
                         scheduler::RenderPool& pool, MemoryBudget& memory,
                         const StillCaller& caller,
                         const std::function<bool(const v1::RenderResponse&)>& send);

}  // namespace scenecast::stream
