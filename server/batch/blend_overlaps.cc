#include "server/batch/blend_overlaps.h"

namespace scenecast::batch {
namespace {

// Past this, all are taken to overlap.
constexpr size_t kMostPairs = 1'000'000;

struct BlendedExtent {
  SortedItem* sorted;
  Rectangle pixels;
  // As items are sorted: by distance, or by depth if there is no perspective.
  double nearest;
  double farthest;
  bool refracts;
  bool additive;
  bool faces_camera;
};

bool Conflict(const BlendedExtent& a, const BlendedExtent& b) {
  // Sums need no order, and cards that all face the camera do not cross.
  return !(a.additive && b.additive) && !(a.faces_camera && b.faces_camera) &&
         glm::all(glm::lessThan(glm::max(a.pixels.low, b.pixels.low),
                                glm::min(a.pixels.high, b.pixels.high)));
}

// It marks those that may cover themselves.
std::vector<BlendedExtent> ExtentsOf(const ItemStore& store, const CullView& view,
                                     Gathered& gathered) {
  const glm::dmat4 pixels_from_eye = view.PixelsFromEye();
  const glm::dvec3 ahead = view.viewpoint.rotation * glm::dvec3(0, 0, -1);
  std::vector<BlendedExtent> extents;
  for (SortedItem& sorted : gathered.blended) {
    const DrawState& state = gathered.batches[sorted.item.state].state;
    // The filter of a surface that transmits goes with that surface.
    if (state.role != Role::kSurface || state.group > 0 || !state.depth_test || sorted.on_top == 0)
      continue;
    const StoredItem& stored = store[sorted.item.slot];
    const glm::dvec3 center =
        stored.chunk->origin - view.viewpoint.position + glm::dvec3(stored.center);
    const glm::dvec3 half = stored.half_size;
    const double reach = glm::dot(glm::abs(ahead), half);
    const glm::dvec2 range = view.viewpoint.lens.orthographic_height
                                 ? glm::dot(ahead, center) + glm::dvec2(-reach, reach)
                                 : glm::dvec2(glm::length(glm::max(glm::abs(center) - half, 0.0)),
                                              glm::length(glm::abs(center) + half));
    const bool additive =
        store.palette()[stored.kind.material].blend_mode == assets::BlendMode::kAdditive;
    sorted.overlaps = !additive && !store.hulls().Of(*stored.kind.geometry).convex;
    // Each side must see the other.
    sorted.overlaps |=
        state.refracts && sorted.item.twice && std::min({half.x, half.y, half.z}) > 0;
    extents.push_back({&sorted, RectangleOf({center - half, center + half}, view, pixels_from_eye),
                       range.x, range.y, state.refracts, additive,
                       store.table().FacesCamera(sorted.item.slot)});
  }
  return extents;
}

}  // namespace

Rectangle RectangleOf(const assets::Bounds& box, const CullView& view,
                      const glm::dmat4& pixels_from_eye) {
  const glm::dvec2 size(view.size.width, view.size.height);
  glm::dvec2 low(HUGE_VAL);
  glm::dvec2 high(-HUGE_VAL);
  for (const glm::dvec3& corner : box.corners()) {
    const glm::dvec4 point = pixels_from_eye * glm::dvec4(corner, 1);
    if (!(point.w > 0)) return {{0, 0}, size};
    low = glm::min(low, glm::dvec2(point) / point.w);
    high = glm::max(high, glm::dvec2(point) / point.w);
  }
  return {glm::clamp(glm::floor(low), glm::dvec2(0), size),
          glm::clamp(glm::ceil(high), glm::dvec2(0), size)};
}

void MarkOverlaps(const ItemStore& store, const CullView& view, Gathered& gathered) {
  std::vector<BlendedExtent> extents = ExtentsOf(store, view, gathered);
  std::ranges::sort(extents, {}, &BlendedExtent::nearest);
  size_t tests = 0;
  for (auto one = extents.begin(); one != extents.end() && tests < kMostPairs; ++one) {
    for (auto other = one->refracts ? extents.begin() : one + 1;
         other != extents.end() && (one->refracts || other->nearest < one->farthest);
         ++other, ++tests) {
      if (other != one && Conflict(*one, *other))
        one->sorted->overlaps = other->sorted->overlaps = true;
    }
  }
  for (size_t i = 0; tests >= kMostPairs && i < extents.size(); ++i)
    extents[i].sorted->overlaps |= !extents[i].additive && !extents[i].faces_camera;
}

}  // namespace scenecast::batch
