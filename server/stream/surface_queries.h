// Questions about what a scene draws, which the renderer answers.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "scenecast/v1/rays.pb.h"
#include "server/replica/pick_ray.h"
#include "server/scheduler/render_pool.h"
#include "server/stream/stills.h"

namespace scenecast::stream {

// Each request's fields have been checked.
absl::StatusOr<v1::Hits> CastAtSurfaces(const std::shared_ptr<scene::Scene>& scene,
                                        const v1::CastRaysRequest& request,
                                        scheduler::RenderPool& pool);
absl::StatusOr<v1::WorldBounds> GetBounds(const std::shared_ptr<scene::Scene>& scene,
                                          const v1::GetBoundsRequest& request,
                                          scheduler::RenderPool& pool);

ipc::Job PickJob(std::span<const scene::PickRay> lines);

// `send` returns false if the client has gone.
absl::Status TraceRays(const std::shared_ptr<scene::Scene>& scene, v1::TraceRaysRequest request,
                       scheduler::RenderPool& pool, MemoryBudget& memory, const StillCaller& caller,
                       const std::function<bool(const v1::RayHits&)>& send);

}  // namespace scenecast::stream
