// The billboard component.
#pragma once

#include "server/components/drawables/drawable.h"

namespace scenecast::v1 {
class Billboard;
}

namespace scenecast::scene {

enum class Facing : uint8_t { kFixed, kCylindrical, kSpherical };

struct Billboard : Drawable {
  Facing facing = Facing::kSpherical;
  glm::dvec2 pivot{0.5};
  // Radians.
  double roll = 0;
  uint32_t columns = 1;
  uint32_t rows = 1;
  // Below columns times rows.
  uint32_t frame = 0;

  // Into the node's XY.
  glm::dmat4 NodeFromModel(const Record& node) const override;
};

absl::StatusOr<Billboard> CompileBillboard(const v1::Billboard& message);

}  // namespace scenecast::scene
