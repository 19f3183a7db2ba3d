// The rays of a TraceRays call.
#pragma once

#include "scenecast/v1/rays.pb.h"
#include "server/replica/replica.h"

namespace scenecast::scene {

// In metres.
inline constexpr float kDefaultRayLength = 1000;

struct RayBatch {
  // Of the space that the rays are in.
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  // One, or one for each ray.
  std::vector<glm::vec3> origins;
  // Of unit length.
  std::vector<glm::vec3> directions;
  size_t columns = 1;

  const glm::vec3& OriginOf(size_t ray) const { return origins[origins.size() == 1 ? 0 : ray]; }
};

// Checks all but what it names, and gives the number of its rays.
absl::StatusOr<uint64_t> CountRays(const v1::TraceRaysRequest& request);

// For a request that has been checked. NOT_FOUND if its frame has gone since.
absl::StatusOr<RayBatch> RayBatchOf(const v1::TraceRaysRequest& request, const Replica& replica);

}  // namespace scenecast::scene
