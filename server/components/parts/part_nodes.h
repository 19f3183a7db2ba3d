// The nodes that a model's parts get for the components in their extras.
#pragma once

#include "scenecast/v1/scene.pb.h"
#include "server/model/record.h"

namespace scenecast::scene {

struct PartNode {
  std::string part;
  // With the part's surfaces and its light. It is in the part's axes, whatever the scene's up.
  v1::Node node;
  // At rest.
  glm::dmat4 model_from_part{1};
};

// For the node `id`, which has a whole model. Parents come before their children.
absl::StatusOr<std::vector<PartNode>> PartNodesOf(const std::string& id, const Record& owner,
                                                  const Limits& limits);

}  // namespace scenecast::scene
