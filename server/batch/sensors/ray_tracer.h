// Casts rays at the triangles of a scene's items, on the processor.
#pragma once

#include "server/batch/items/batcher.h"
#include "server/batch/sensors/bvh.h"
#include "server/replica/ray_batch.h"

namespace scenecast::batch {

// It keeps a hierarchy for each mesh, and builds the one over them again when the items have
// changed.
class RayTracer {
 public:
  explicit RayTracer(const Batcher& batcher) : batcher_(batcher) {}

  // Fills in all but the position and the timestamp. It uses every core.
  v1::RayHits Trace(const scene::RayBatch& rays, const v1::TraceRaysRequest& request);

 private:
  struct Mesh {
    // It keeps the address from being used again.
    assets::GeometryRef geometry;
    std::optional<Bvh> bvh;
  };
  struct Instance {
    Slot slot = kNoSlot;
    glm::mat3 world_from_normal{1};
    bool two_sided = false;
    // Its opacity varies over it, or is below 1.
    bool has_alpha = false;
  };

  void Build(const glm::dvec3& origin);
  bool IsSolidAt(const Bvh::Hit& hit, float least_opacity) const;

  const Batcher& batcher_;
  // By geometry, and for one that deforms by its slot too.
  absl::node_hash_map<std::pair<const void*, Slot>, Mesh> meshes_;
  std::vector<Instance> instances_;
  std::optional<Bvh> all_;
  // Floats are relative to this point of the world.
  glm::dvec3 origin_{0};
  // The end of the ChangeLog.
  uint64_t built_at_ = 0;
};

}  // namespace scenecast::batch
