// Rays and volumes against a scene's colliders.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/replica/pick_ray.h"
#include "server/scene/scene.h"

namespace scenecast::stream {

// Each request's fields have been checked.
absl::StatusOr<v1::Hits> CastAtColliders(scene::Scene& scene, const v1::CastRaysRequest& request);
absl::StatusOr<v1::Overlaps> FindOverlaps(scene::Scene& scene,
                                          const v1::FindOverlapsRequest& request);

// `most` is how many rays the request may have.
absl::StatusOr<std::vector<scene::PickRay>> PickRaysOf(const v1::CastRaysRequest& request,
                                                       int most);

}  // namespace scenecast::stream
