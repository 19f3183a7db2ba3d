// A scene's particles at one position, for renderers and counts. It never changes once it is
// shared.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/assets/bounds.h"
#include "server/sim/sprites.h"

namespace scenecast::scene {

struct EmitterDesign;

struct EmitterView {
  // As in EmitterCount.
  std::string id;
  std::string effect;
  std::shared_ptr<const EmitterDesign> design;
  uint32_t alive = 0;
  bool emitting = false;

  // The node whose visibility, tint and so on it has. It may be empty, or gone.
  std::string node;
  std::optional<uint32_t> layers;
  // Of its sprites.
  glm::dvec3 origin{0};
  glm::dquat rotation{1, 0, 0, 0};
  // Null if it has none.
  std::shared_ptr<const sim::SpriteCloud> cloud;
  // Clouds are used again. This differs whenever their content may.
  uint64_t cloud_number = 0;
  // In the world. The emitters of an effect have the same, so that they are drawn in their order.
  assets::Bounds bounds;
};

using ParticleView = std::vector<EmitterView>;

}  // namespace scenecast::scene
