// Rays and volumes against a scene's colliders.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/scene/scene.h"
#include "server/scene/sightline.h"

namespace scenecast::scene {

// Each request's fields have been checked.
absl::StatusOr<v1::Hits> CastAtColliders(Scene& scene, const v1::CastRaysRequest& request);
absl::StatusOr<v1::Overlaps> FindOverlaps(Scene& scene, const v1::FindOverlapsRequest& request);

// `most` is how many rays the request may have.
absl::StatusOr<std::vector<Sightline>> SightlinesOf(const v1::CastRaysRequest& request, int most);
v1::Hit HitOf(const Sighting& sighting);

}  // namespace scenecast::scene
