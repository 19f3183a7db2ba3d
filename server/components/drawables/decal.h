// The decal component.
#pragma once

#include "server/components/drawables/drawable.h"

namespace scenecast::v1 {
class Decal;
}

namespace scenecast::scene {

// Its model is the box.
struct Decal : Drawable {
  // Radians from the box's +Y, and the start is not above the end.
  float fade_start = 0;
  float fade_end = 0;
  int16_t order = 0;
  uint32_t layer_mask = UINT32_MAX;
};

absl::StatusOr<Decal> CompileDecal(const v1::Decal& message);

}  // namespace scenecast::scene
