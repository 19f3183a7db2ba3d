// The draws of one frame.
//
// Filament has no instanced draw, and few draws to spare. So shaders fetch their own vertices. A
// draw covers a run of the frame's list, and a vertex's number says which entry it belongs to. The
// entry names an item, and the place of its geometry in a heap.
#pragma once

#include <functional>

#include <absl/container/flat_hash_map.h>

#include "server/batch/gather.h"
#include "server/batch/rectangle.h"

namespace scenecast::batch {

// Past this many, blended items are sorted more coarsely.
inline constexpr size_t kDrawBudget = 2048;
// No draw has more indices, but for one of a single geometry.
inline constexpr uint32_t kMostMixedIndices = 3 << 20;
inline constexpr uint32_t kMostRepeatedIndices = 3 << 18;
// A frame lists this many indices by choice. Points and levels of detail may need more.
inline constexpr uint64_t kMostListedIndices = 12 << 20;
// A vertex's number must fit a signed integer.
inline constexpr uint64_t kMostVertexNumbers = 1 << 30;
// A frame has at most this many repeated geometries.
inline constexpr size_t kMostRepeated = 256;

// In the heap.
struct GeometryAddress {
  // The texel of its first vertex.
  uint32_t vertices = 0;
  // The word of its first index. Each index there is the texel of a vertex.
  uint32_t indices = 0;
};

// As pull.glsl reads it. In a mixed draw it stands for some triangles of an item, in an indexed one
// for a range of them, and in a repeated one for all.
struct ListEntry {
  uint32_t slot : 24;
  uint32_t last_triangle : 7;
  // Its triangles are wound the other way.
  uint32_t flipped : 1;
  // The first index in a mixed draw, and the first vertex in the others.
  uint32_t address;

  bool operator==(const ListEntry&) const = default;
};

struct Draw {
  enum class Kind : uint8_t {
    // Any geometries, whose indices shaders fetch. It shades each corner of each triangle.
    kMixed,
    // Any triangles or points, whose indices are uploaded for the frame. It shades each vertex
    // once.
    kIndexed,
    // Every entry is one geometry, whose indices stay on the device. It shades each vertex once
    // too.
    kRepeated,
  };

  DrawState state;
  Kind kind = Kind::kMixed;
  // For a repeated one.
  const assets::GeometryRef* repeated = nullptr;
  bool flipped = false;
  // For an indexed one. Each entry has a range.
  uint32_t first_range = 0;
  uint32_t first_entry = 0;
  uint32_t entries = 0;
  // The vertices that each entry has.
  uint32_t span = 0;
  // It is the first of a group above 0, so the depth is cleared before it.
  bool clears_depth = false;
  // Relative to the camera.
  assets::Bounds bounds;

  // The others are drawn first, and their order matters only where they tie.
  bool ordered() const { return !state.solid() || state.group > 0; }
};

// The draws that are made layer by layer: from the first that overlaps or refracts, to the last.
struct LayeredDraws {
  size_t first = 0;
  size_t end = 0;
  Rectangle pixels;
  // Without this, there is one layer.
  bool overlap = false;
  bool refract = false;
  bool blur = false;
};

struct FramePlan {
  std::vector<Draw> draws;
  std::optional<LayeredDraws> layered;
  std::vector<ListEntry> list;
  // They last until the next Trim of the view's levels of detail.
  std::vector<IndexRange> ranges;
  // For CullTriangles, and from it.
  absl::flat_hash_map<const assets::Geometry*, GeometryAddress> addresses;
  std::vector<std::shared_ptr<uint32_t[]>> kept_triangles;
  // These four are as in Gathered.
  std::vector<std::vector<uint32_t>> kept_points;
  bool reduced = false;
  uint64_t simplifiable = 0;
  double dropped_share = 0;
  // Some blended items or groups are out of order, to stay within the budget.
  bool coarse = false;
  // Some particles were left out.
  bool thinned = false;
  // Wind would move some of it.
  bool sways = false;
  // A shader of it reads the time.
  bool animated = false;
  size_t items = 0;
  // As in Gathered.
  uint64_t choices = 0;
  // Of lines and points, in pixels.
  float widest_stroke = 0;

  // Whether any draw does, but for the layered ones, which bring their own depth.
  bool Projects() const;
  // Of all its decals.
  uint8_t DecalChannels() const;
};

// Makes sure that the heap has all these geometries, and returns where.
using PlaceGeometries =
    std::function<std::vector<GeometryAddress>(std::span<const assets::GeometryRef* const>)>;

// An exact plan depends on the items and the view alone, but for its slots and addresses. It lasts
// until the store changes.
FramePlan PlanFrame(const ItemStore& store, const CullView& view, const PlaceGeometries& place);

}  // namespace scenecast::batch
