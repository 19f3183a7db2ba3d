// Questions about what a scene draws, which the renderer answers.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/replica/pick_ray.h"
#include "server/scheduler/render_pool.h"

namespace scenecast::stream {

// Each request's fields have been checked.
absl::StatusOr<v1::Hits> CastAtSurfaces(const std::shared_ptr<scene::Scene>& scene,
                                        const v1::CastRaysRequest& request,
                                        scheduler::RenderPool& pool);
absl::StatusOr<v1::WorldBounds> GetBounds(const std::shared_ptr<scene::Scene>& scene,
                                          const v1::GetBoundsRequest& request,
                                          scheduler::RenderPool& pool);

ipc::Job PickJob(std::span<const scene::PickRay> lines);

}  // namespace scenecast::stream
