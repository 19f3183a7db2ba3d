// The rough convex hulls of geometries, worked out when they are first asked for.
#pragma once

#include <absl/container/node_hash_map.h>

#include "server/assets/geometry/geometry.h"

namespace scenecast::batch {

struct Hull {
  // The farthest vertex in each of 98 directions.
  std::vector<glm::vec3> points;
  // No face has any of them in front of it, so no front face covers another.
  bool convex = true;
};

class HullCache {
 public:
  // It lasts until the next call.
  const Hull& Of(const assets::GeometryRef& geometry);

 private:
  struct Entry {
    // Tells a living geometry from a new one at the same address.
    std::weak_ptr<const assets::Geometry> source;
    Hull hull;
  };

  absl::node_hash_map<const assets::Geometry*, Entry> entries_;
  size_t sweep_at_ = 64;
};

}  // namespace scenecast::batch
