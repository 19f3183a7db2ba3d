#include "server/batch/visibility.h"

#include <bit>
#include <numbers>

#include <hwy/contrib/sort/vqsort.h>

#include "server/assets/geometry/slice.h"
#include "server/batch/lod_cache.h"
#include "server/batch/occlusion_buffer.h"

namespace scenecast::batch {
namespace {

using assets::Geometry;
using assets::Lod;

// With fewer triangles in view, this would cost more than it saves.
constexpr uint64_t kFewestInSoftware = 20'000;
constexpr uint64_t kFewestOnAGpu = 2'000'000;
// To be worth drawing into the occlusion buffer, something spans this many samples in all, and for
// each of its triangles.
constexpr int64_t kLeastOccluderArea = 48;
constexpr int64_t kLeastAreaPerTriangle = 4;
constexpr size_t kFreeTriangles = 12;

class VisibilitySelector {
 public:
  VisibilitySelector(const ItemStore& store, const CullView& view, Gathered& gathered)
      : store_(store),
        view_(view),
        gathered_(gathered),
        ahead_(view.viewpoint.rotation * glm::dvec3(0, 0, -1)),
        least_pixel_(static_cast<float>(view.PixelAt(0))),
        pixel_per_metre_(static_cast<float>(view.PixelAt(1) - view.PixelAt(0))) {
    for (const assets::GeometryRef* geometry : gathered.geometries) {
      const Lod* lod = view.lods == nullptr ? nullptr : view.lods->Find(*geometry);
      lods_.push_back(view.error > 0 ? lod : nullptr);
    }
  }

  void Run() {
    if (view_.drawn_whole) occlusion_.emplace(view_);
    for (const VisibleItem& item : TakeNearToFar()) {
      if (const std::optional<VisibleItem> kept = Select(item))
        gathered_.batches[item.state].items.push_back(*kept);
    }
    if (!clouds_.empty()) KeepNearestPoints();
    // They hide nothing, and but for the ghosts they must keep their places.
    std::vector<SortedItem> blended;
    for (SortedItem sorted : gathered_.blended) {
      const std::optional<VisibleItem> kept = Select(sorted.item);
      sorted.item = kept.value_or(sorted.item);
      if (kept || gathered_.batches[sorted.item.state].state.role != Role::kGhost)
        blended.push_back(sorted);
    }
    gathered_.blended = std::move(blended);
  }

 private:
  // An item whose levels of detail are being walked.
  struct Walk {
    const VisibleItem& item;
    const DrawState& state;
    const Geometry& geometry;
    const Lod& lod;
    glm::dmat4 eye_from_geometry;
    glm::mat4 rounded = eye_from_geometry;
    // The most that it lengthens anything.
    float stretch =
        std::max({glm::length(rounded[0]), glm::length(rounded[1]), glm::length(rounded[2])});
  };

  glm::vec3 CenterOf(const StoredItem& stored) const {
    return stored.chunk->origin - view_.viewpoint.position + glm::dvec3(stored.center);
  }
  float NearestDepth(const glm::vec3& center, const glm::vec3& half_size) const {
    return std::max(glm::dot(ahead_, center) - glm::dot(glm::abs(ahead_), half_size), 0.0F);
  }
  // In metres.
  float ErrorAllowedAt(float depth) const {
    return view_.error * (least_pixel_ + pixel_per_metre_ * depth);
  }

  // Those of group 0 that are solid leave their batches.
  std::vector<VisibleItem> TakeNearToFar() {
    std::vector<VisibleItem> taken;
    for (Gathered::Batch& batch : gathered_.batches) {
      if (batch.state.group > 0) continue;
      taken.insert(taken.end(), batch.items.begin(), batch.items.end());
      batch.items.clear();
    }
    std::vector<uint64_t> keys;
    keys.reserve(taken.size());
    for (const VisibleItem& item : taken) {
      const StoredItem& stored = store_[item.slot];
      const float depth = NearestDepth(CenterOf(stored), stored.half_size);
      keys.push_back(uint64_t{std::bit_cast<uint32_t>(depth)} << 32 | keys.size());
    }
    hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
    std::vector<VisibleItem> sorted;
    sorted.reserve(taken.size());
    for (const uint64_t key : keys) sorted.push_back(taken[static_cast<uint32_t>(key)]);
    return sorted;
  }

  // Nothing if none of it is to be drawn.
  std::optional<VisibleItem> Select(VisibleItem item) {
    const DrawState& state = gathered_.batches[item.state].state;
    const Geometry& geometry = **gathered_.geometries[item.geometry];
    const StoredItem& stored = store_[item.slot];
    // Nothing says where a shader puts its vertices.
    const bool ghost = state.role == Role::kGhost && state.group == 0;
    if ((state.role != Role::kSurface && !ghost) || state.code != nullptr) return item;
    const Lod* lod = geometry.strokes() && state.point_size == 0 ? nullptr : lods_[item.geometry];
    if (lod != nullptr) gathered_.simplifiable += geometry.triangles();
    const glm::vec3 center = CenterOf(stored);
    const glm::vec3 half_size = stored.half_size + static_cast<float>(stored.chunk->slack());
    // In pixels.
    const float radius = glm::length(half_size) /
                         (least_pixel_ + pixel_per_metre_ * NearestDepth(center, half_size));
    if (state.solid() && !geometry.strokes() && radius < std::min(view_.error, 0.5F)) {
      gathered_.reduced = true;
      gathered_.dropped_share +=
          std::numbers::pi * radius * radius / static_cast<double>(view_.size.pixels());
      return std::nullopt;
    }
    std::optional<OcclusionBuffer::Footprint> footprint;
    if (occlusion_ && (state.solid() || ghost)) {
      footprint = occlusion_->FootprintOf(
          center, {half_size.x, 0, 0, 0, half_size.y, 0, 0, 0, half_size.z}, MarginOf(geometry));
      if (occlusion_->Hides(*footprint)) {
        gathered_.reduced |= view_.error > 0;
        return std::nullopt;
      }
    }
    if (lod == nullptr) {
      if (footprint) Occlude(item, geometry.indices, *footprint);
      return item;
    }
    gathered_.reduced = true;
    item.first_range = gathered_.ranges.size();
    const Walk walk{item, state, geometry, *lod, TransformOf(item)};
    if (IsSplatted(state)) clouds_.push_back(item);
    Visit(walk, lod->nodes.back(), footprint);
    item.ranges = gathered_.ranges.size() - item.first_range;
    return item.ranges > 0 ? std::optional(item) : std::nullopt;
  }

  bool IsSplatted(const DrawState& state) const {
    return state.point_size > 0 && occlusion_ && !state.cut;
  }

  float MarginOf(const Geometry& geometry) const {
    return geometry.strokes() ? geometry.reach_in_pixels() * view_.scale / 2 : 0;
  }
  glm::dmat4 TransformOf(const VisibleItem& item) const {
    return store_.table().EyeFromItem(item.slot, view_.viewpoint.position);
  }

  // `footprint` is the node's, if it is known.
  void Visit(const Walk& walk, const Lod::Node& root,
             std::optional<OcclusionBuffer::Footprint> footprint) {
    const glm::vec3 center = walk.rounded * glm::vec4(root.center, 1);
    const glm::mat3 axes(walk.rounded[0] * root.half_size.x, walk.rounded[1] * root.half_size.y,
                         walk.rounded[2] * root.half_size.z);
    if (!footprint && occlusion_ && walk.state.solid()) {
      footprint = occlusion_->FootprintOf(center, axes, MarginOf(walk.geometry));
      if (occlusion_->Hides(*footprint)) return;
    }
    const glm::vec3 half_size = glm::abs(axes[0]) + glm::abs(axes[1]) + glm::abs(axes[2]);
    const float allowed = ErrorAllowedAt(NearestDepth(center, half_size)) / walk.stretch;
    const Lod::Node* node = &root;
    while (node->error > allowed && node->child_count == 1)
      node = &walk.lod.nodes[node->children[0]];
    if (node->error <= allowed || node->child_count == 0) return Take(walk, *node, footprint);
    std::array<std::pair<float, uint32_t>, 4> children{};
    children.fill({HUGE_VALF, 0});
    for (uint32_t i = 0; i < node->child_count; ++i) {
      const glm::vec3 middle =
          walk.rounded * glm::vec4(walk.lod.nodes[node->children[i]].center, 1);
      children[i] = {std::min(1e38F, glm::dot(ahead_, middle)), node->children[i]};
    }
    std::ranges::sort(children);
    for (uint32_t i = 0; i < node->child_count; ++i)
      Visit(walk, walk.lod.nodes[children[i].second], std::nullopt);
  }

  void Take(const Walk& walk, const Lod::Node& node,
            const std::optional<OcclusionBuffer::Footprint>& footprint) {
    const std::span<const uint32_t> indices = walk.lod.IndicesOf(node);
    if (IsSplatted(walk.state)) {
      return occlusion_->AddPoints(
          walk.eye_from_geometry,
          std::span(walk.lod.positions).subspan(node.first_index, node.index_count), indices,
          clouds_.size() - 1);
    }
    if (indices.empty() || FacesAway(walk, node)) return;
    gathered_.ranges.push_back(indices);
    if (footprint) Occlude(walk.item, indices, *footprint);
  }

  // Whether the side that is drawn is the front, for each of an item's turns.
  bool DrawsOnlyFronts(const VisibleItem& item) const {
    return !gathered_.batches[item.state].state.both_sides && !item.twice &&
           item.mirrored == store_[item.slot].kind.mirrored;
  }

  bool FacesAway(const Walk& walk, const Lod::Node& node) const {
    if (node.cone_cutoff >= 1 || !DrawsOnlyFronts(walk.item)) return false;
    const glm::mat3 geometry_from_eye = glm::inverse(glm::mat3(walk.rounded));
    if (view_.viewpoint.lens.orthographic_height)
      return glm::dot(glm::normalize(geometry_from_eye * ahead_), node.cone_axis) >
             node.cone_cutoff;
    const glm::vec3 way = node.center + geometry_from_eye * glm::vec3(walk.rounded[3]);
    return glm::dot(way, node.cone_axis) >
           node.cone_cutoff * glm::length(way) + glm::length(node.half_size);
  }

  void Occlude(const VisibleItem& item, std::span<const uint32_t> indices,
               const OcclusionBuffer::Footprint& footprint) {
    const DrawState& state = gathered_.batches[item.state].state;
    const Geometry& geometry = **gathered_.geometries[item.geometry];
    // A few large triangles pay at any size, but many must each cover much more.
    const auto triangles = static_cast<int64_t>(indices.size() / 3);
    const int64_t each = kLeastAreaPerTriangle * (indices.size() / 3 > kFreeTriangles ? 16 : 1);
    if (footprint.area() < std::max(kLeastOccluderArea, triangles * each) ||
        (state.compositing != Compositing::kOpaque && !state.opaque_until_cut) ||
        geometry.strokes() || geometry.deforms() || geometry.sways ||
        !store_[item.slot].kind.sensed || store_.table().FacesCamera(item.slot))
      return;
    const int sign = item.mirrored ? -1 : 1;
    const int facing = state.both_sides ? 0 : sign;
    if (!state.cut)
      return occlusion_->AddTriangles(TransformOf(item), geometry.positions, indices, facing);
    const glm::dmat4 transform = TransformOf(item);
    std::vector<glm::vec3> corners;
    std::vector<uint32_t> kept;
    for (size_t i = 0; i < indices.size(); i += 3) {
      assets::ConvexPolygon piece;
      for (const uint32_t index : indices.subspan(i, 3))
        piece.emplace_back(geometry.positions[index]);
      for (const scene::Section& section : view_.viewpoint.lens.sections)
        piece = assets::ClipPolygon(piece, section.From(view_.viewpoint.position) * transform);
      const auto first = static_cast<uint32_t>(corners.size());
      corners.insert(corners.end(), piece.begin(), piece.end());
      for (uint32_t k = 2; k < piece.size(); ++k)
        kept.insert(kept.end(), {first, first + k - 1, first + k});
    }
    occlusion_->AddTriangles(transform, corners, kept, facing);
  }

  // Of each cloud, only the points that are nearest at some sample are drawn.
  void KeepNearestPoints() {
    gathered_.kept_points.resize(clouds_.size());
    for (const OcclusionBuffer::Splat& splat : occlusion_->splats()) {
      if (splat.cloud < clouds_.size()) gathered_.kept_points[splat.cloud].push_back(splat.index);
    }
    for (size_t i = 0; i < clouds_.size(); ++i) {
      if (gathered_.kept_points[i].empty()) continue;
      clouds_[i].first_range = gathered_.ranges.size();
      clouds_[i].ranges = 1;
      gathered_.ranges.emplace_back(gathered_.kept_points[i]);
      gathered_.batches[clouds_[i].state].items.push_back(clouds_[i]);
    }
  }

  const ItemStore& store_;
  const CullView& view_;
  Gathered& gathered_;
  const glm::vec3 ahead_{};
  // The metres of a pixel at a depth of 0, and what each metre adds.
  const float least_pixel_{};
  const float pixel_per_metre_{};
  // By geometry. Null for one that is drawn whole.
  std::vector<const Lod*> lods_;
  std::optional<OcclusionBuffer> occlusion_;
  std::vector<VisibleItem> clouds_;
};

}  // namespace

void SelectVisible(const ItemStore& store, const CullView& view, Gathered& gathered) {
  if (!view.drawn_whole && view.error == 0) return;
  std::vector<size_t> each;
  each.reserve(gathered.geometries.size());
  for (const assets::GeometryRef* geometry : gathered.geometries)
    each.push_back((*geometry)->triangles());
  uint64_t triangles = 0;
  for (const Gathered::Batch& batch : gathered.batches) {
    for (const VisibleItem& item : batch.items) triangles += each[item.geometry];
  }
  for (const SortedItem& sorted : gathered.blended) triangles += each[sorted.item.geometry];
  if (triangles >= (view.software || view.error > 0 ? kFewestInSoftware : kFewestOnAGpu))
    VisibilitySelector(store, view, gathered).Run();
}

}  // namespace scenecast::batch
