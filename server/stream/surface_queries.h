// Questions about what a scene draws, which the renderer answers.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/stream/render_thread.h"

namespace scenecast::stream {

// Each request's fields have been checked.
absl::StatusOr<v1::Hits> CastAtSurfaces(const std::shared_ptr<scene::Scene>& scene,
                                        const v1::CastRaysRequest& request,
                                        RenderThread& render_thread);
absl::StatusOr<v1::WorldBounds> GetBounds(const std::shared_ptr<scene::Scene>& scene,
                                          const v1::GetBoundsRequest& request,
                                          RenderThread& render_thread);

}  // namespace scenecast::stream
