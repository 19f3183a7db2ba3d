// Finds the items that a frame needs, and the state that each is drawn in.
#pragma once

#include "server/batch/cull_view.h"
#include "server/batch/draw_state.h"
#include "server/batch/items/item_store.h"

namespace scenecast::batch {

// Some of a geometry's triangles or points, as the numbers of its vertices.
using IndexRange = std::span<const uint32_t>;

// An item in a frame.
struct VisibleItem {
  Slot slot = 0;
  // Places in the lists of `Gathered`.
  uint32_t geometry = 0;
  uint32_t state : 30 = 0;
  bool mirrored : 1 = false;
  // It is double-sided and its state is not, so its back faces are drawn and then its front faces.
  bool twice : 1 = false;
  // In the ranges of `Gathered`. With none, all of its geometry is drawn.
  uint32_t first_range = 0;
  uint32_t ranges = 0;
};

struct SortedItem {
  VisibleItem item;
  // Lower goes first: by group, role and `place`, and then by the item's rank.
  uint16_t stage = 0;
  float place = 0;
  uint64_t rank = 0;
  // 0 for the filter of a surface that transmits, and above 1 for a shadow that has taken the place
  // of the blended floor that it lies on.
  uint64_t on_top = 1;
  // Sorting may leave it in the wrong order at some pixels.
  bool overlaps = false;
};

// Everything in it is in an order that depends on the scene's content and the camera alone.
struct Gathered {
  struct Batch {
    DrawState state;
    // Of its items, relative to the camera.
    glm::vec3 min{HUGE_VALF};
    glm::vec3 max{-HUGE_VALF};
    // Those of a solid state, roughly from near to far.
    std::vector<VisibleItem> items;
  };

  std::vector<Batch> batches;
  std::vector<const assets::GeometryRef*> geometries;
  // The items of all the other states, not yet sorted.
  std::vector<SortedItem> blended;
  // A hash of the choices that one item makes for another: which slabs are floors, and which
  // shadows lie on blended ones.
  uint64_t choices = 0;
  // Something that casts a shadow turns to the camera.
  bool casters_turn = false;

  // SelectVisible sets the rest. Ranges lie in levels of detail, or in `kept_points`.
  std::vector<IndexRange> ranges;
  std::vector<std::vector<uint32_t>> kept_points;
  // Something is coarser, or is left out though it might show.
  bool reduced = false;
  // The triangles in view that levels of detail stood in for.
  uint64_t simplifiable = 0;
  // The share of the picture that the parts which were too small to draw might have covered.
  double dropped_share = 0;
};

// With `thrifty`, a material has at most three states but for floors. Every item is then in group
// 0 and has the same shader, lines and points are lit as triangles are and drawn as quads, glass
// tints and bends nothing, and all cast and receive shadows.
Gathered Gather(const ItemStore& store, const CullView& view, bool thrifty);

// Whether an item that shows is an opaque surface, which decals and draped shadows land on.
bool IsReceiver(const ItemStore& store, Slot slot);

}  // namespace scenecast::batch
