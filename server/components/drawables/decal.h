// The decal component.
#pragma once

#include "server/components/drawables/drawable.h"

namespace scenecast::v1 {
class Decal;
}

namespace scenecast::scene {

inline constexpr Quantity kStuckDecals{&Limits::max_stuck_decals, "decals that stick in the scene"};

// What a decal changes of a surface, as bits.
enum DecalChannel : uint8_t { kDecalColor = 1, kDecalNormals = 2, kDecalRoughness = 4 };

// Its model is the box.
struct Decal : Drawable {
  // Radians from the box's +Y, and the start is not above the end.
  float fade_start = 0;
  float fade_end = 0;
  int16_t order = 0;
  uint32_t layer_mask = UINT32_MAX;
  uint8_t channels = kDecalColor;
  bool stick = false;

  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kStuckDecals, stick ? 1 : 0);
  }
  absl::Status CheckNode(const Record& node) const override;
};

absl::StatusOr<Decal> CompileDecal(const v1::Decal& message);

}  // namespace scenecast::scene
