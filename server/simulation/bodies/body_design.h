// What a node's collider and body come to, with its ancestors and its parts.
#pragma once

#include "server/components/physics/collider.h"

namespace scenecast::scene {

class Transaction;

// All but where it is.
struct BodyDesign {
  // Without the numbers of its carrier and its parts.
  physics::Settings settings;
  physics::Frame node_from_shape;
  glm::dvec3 scale{1};
  // From its parent up.
  std::vector<std::string> ancestors;
  // The nearest of them that is a dynamic body, unless it is one itself.
  std::string carrier;
  // It is a part of its carrier, whose design has its shape. It has no settings of its own.
  bool is_part = false;
  // Of a compound body, one for each of the settings' parts.
  std::vector<std::string> part_ids;
};

// For a node that IsSolid.
absl::StatusOr<BodyDesign> DesignBody(const std::string& id, const Transaction& transaction,
                                      assets::AssetCache& cache);

// Whether edits, the clock or another body move it, and so give it a velocity.
bool IsKinematic(const Finder& find, const std::string& id);

}  // namespace scenecast::scene
