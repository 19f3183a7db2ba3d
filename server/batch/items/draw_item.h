// The unit of drawing: one geometry, in one place, with one surface.
#pragma once

#include "server/assets/geometry/geometry.h"
#include "server/components/drawables/billboard.h"

namespace scenecast::batch {

// The number of a record in the SlotTable.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

// After the opaque surfaces, they are drawn in this order.
enum class Role : uint8_t {
  // These two are boxes that colour the opaque surfaces inside them.
  kDecal,
  kDrapedShadow,
  // A card that lies on a floor.
  kFlatShadow,
  // Only a DrawState has this. It is for surfaces that are drawn in one faint colour, which needs
  // no order.
  kGhost,
  kSurface,
  // All the sprites of an emitter. They are sorted among the blended surfaces as one.
  kParticles,
};

inline bool IsShadow(Role role) { return role == Role::kDrapedShadow || role == Role::kFlatShadow; }

// What deciding how to draw an item needs to know of it.
struct ItemKind {
  // Its owner keeps the reference where it is.
  const assets::GeometryRef* geometry = nullptr;
  // Orders items that nothing else does. It must not depend on the scene's history.
  uint64_t rank = 0;
  // A Palette's. A shadow has its caster's if it is there by the scene's default, and otherwise
  // none.
  Slot material = kNoSlot;
  // The number of its node in the Replica.
  uint32_t node = 0;
  uint32_t layers = 1;
  // Among decals.
  int16_t order = 0;
  Role role : 3 = Role::kSurface;
  uint8_t draw_group : 3 = 0;
  bool force_opaque : 1 = false;
  // Even if its material is not.
  bool double_sided : 1 = false;
  // Automatic framing takes it in.
  bool framed : 1 = false;
  // A box or a flat thing, so it may be a floor.
  bool box : 1 = false;
  // Its particles fade as they near what is behind them.
  bool soft : 1 = false;
  // Its particles are shaded as smoke.
  bool volume : 1 = false;
  // Its `detail` is the first slot of its joints and morph weights.
  bool deformed : 1 = false;
  // Its `detail` starts with the columns and the rows of an atlas, each less 1.
  bool atlas : 1 = false;
  bool casts_shadows : 1 = true;
  bool receives_shadows : 1 = true;
  bool ghost : 1 = false;
  // As a node's `visible_to_sensors`.
  bool sensed : 1 = true;
  // As in Drawable.
  bool marks_origin : 1 = false;
  // It fills a cut. Its `detail` says how many of the caps that it overlaps it lies over.
  bool cap : 1 = false;
  // For a decal: its scene::DecalChannel bits, and whether its geometry is that of a surface that
  // it sticks to, and not the box.
  uint8_t decal_channels : 3 = 0;
  bool stuck : 1 = false;
  // The store sets these two.
  bool faded : 1 = false;
  bool mirrored : 1 = false;
};

// What a silhouette is drawn from. Its item's transform takes in the shadow's direction.
struct Silhouette {
  // The items of its node or instance.
  std::vector<Slot> casters;
  // As in GroundShadow.
  float softness = 0;
  float scale = 1;
  uint32_t resolution = 0;
};

struct DrawItem {
  ItemKind kind;
  // For one that faces the camera, the first two columns are its axes and the third is where its
  // middle lies from the fourth. All three are then turned to the camera.
  glm::dmat4 world_from_item{1};
  // For particles, in place of the geometry's.
  const assets::Bounds* world_bounds = nullptr;
  // For one that deforms, in place of the geometry's.
  const assets::Bounds* bounds = nullptr;
  // How far the wind may carry it beyond them, in metres.
  float sway = 0;
  scene::Facing facing = scene::Facing::kFixed;
  // What one that faces the camera stays upright along.
  scene::UpAxis up{};
  // Linear. Alpha is the opacity.
  glm::vec4 tint{1};
  bool fog = true;
  // The same for the items and the shadow of one node or instance, and for no others.
  Slot owner = 0;
  // The layers that a box colours, or that particles are on.
  uint32_t receivers = 0;
  // By its role, as tables.glsl reads it: an atlas frame, a decal's angles, or a shadow's fade.
  uint32_t detail = 0;
  // Null unless it is the shadow of one.
  const Silhouette* silhouette = nullptr;
};

// In metres. What starts this near to an item's origin starts there.
inline constexpr double kAtOrigin = 1e-4;

}  // namespace scenecast::batch
