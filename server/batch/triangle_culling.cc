#include "server/batch/triangle_culling.h"

#include <bit>

#include "server/batch/triangle_filter.h"

namespace scenecast::batch {
namespace {

// Turns draws into indexed ones, whose entries and ranges it adds to the plan.
class Culler {
 public:
  Culler(const ItemStore& store, const CullView& view, FramePlan& plan)
      : store_(store), view_(view), pixels_from_eye_(view.PixelsFromEye()), plan_(plan) {}

  bool Suits(const Draw& draw) const {
    const DrawState& state = draw.state;
    if (draw.ordered() || state.role != Role::kSurface || state.code != nullptr) return false;
    uint64_t span = 0;
    uint64_t indices = 0;
    for (uint32_t i = 0; i < draw.entries; ++i) {
      const assets::Geometry& geometry = GeometryOf(plan_.list[draw.first_entry + i]);
      if (geometry.strokes()) return false;
      span = std::max<uint64_t>(span, std::bit_ceil(geometry.positions.size()));
      indices += IndicesOf(draw, i).size();
    }
    return span * draw.entries <= kMostVertexNumbers && listed_ + indices <= kMostListedIndices;
  }

  void Cull(Draw& draw) {
    Draw culled{.state = draw.state,
                .kind = Draw::Kind::kIndexed,
                .first_range = static_cast<uint32_t>(plan_.ranges.size()),
                .bounds = draw.bounds};
    size_t room = 0;
    for (uint32_t i = 0; i < draw.entries; ++i) room += IndicesOf(draw, i).size();
    uint32_t* kept =
        plan_.kept_triangles.emplace_back(std::make_unique_for_overwrite<uint32_t[]>(room)).get();
    for (uint32_t i = 0; i < draw.entries; ++i) {
      ListEntry entry = plan_.list[draw.first_entry + i];
      const assets::Geometry& geometry = GeometryOf(entry);
      IndexRange range = IndicesOf(draw, i);
      if (!geometry.deforms() && !geometry.sways && !store_.table().FacesCamera(entry.slot)) {
        const float facing = entry.flipped != 0 ? -1 : 1;
        const TriangleFilter filter(
            view_, pixels_from_eye_,
            store_.table().EyeFromItem(entry.slot, view_.viewpoint.position), geometry,
            draw.state.both_sides ? 0 : facing);
        range = {kept, filter.Apply(range, kept)};
        kept += range.size();
      }
      if (draw.kind == Draw::Kind::kIndexed) plan_.ranges[draw.first_range + i] = {};
      if (range.empty()) continue;
      plan_.list[draw.first_entry + culled.entries++] = {entry.slot, 0, entry.flipped,
                                                         plan_.addresses.at(&geometry).vertices};
      plan_.ranges.push_back(range);
      culled.span = std::max<uint32_t>(culled.span, std::bit_ceil(geometry.positions.size()));
      listed_ += range.size();
    }
    culled.first_entry = draw.first_entry;
    draw = culled;
  }

 private:
  const assets::Geometry& GeometryOf(const ListEntry& entry) const {
    return **store_[entry.slot].kind.geometry;
  }

  IndexRange IndicesOf(const Draw& draw, uint32_t number) const {
    if (draw.kind == Draw::Kind::kIndexed) return plan_.ranges[draw.first_range + number];
    const ListEntry& entry = plan_.list[draw.first_entry + number];
    const assets::Geometry& geometry = GeometryOf(entry);
    if (draw.kind == Draw::Kind::kRepeated) return geometry.indices;
    return IndexRange(geometry.indices)
        .subspan(entry.address - plan_.addresses.at(&geometry).indices,
                 size_t{3} * (entry.last_triangle + 1));
  }

  const ItemStore& store_;
  const CullView& view_;
  const glm::dmat4 pixels_from_eye_;
  FramePlan& plan_;
  uint64_t listed_ = 0;
};

}  // namespace

void CullTriangles(const ItemStore& store, const CullView& view, FramePlan& plan) {
  Culler culler(store, view, plan);
  for (Draw& draw : plan.draws) {
    if (culler.Suits(draw)) culler.Cull(draw);
  }
}

}  // namespace scenecast::batch
