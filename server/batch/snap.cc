#include "server/batch/snap.h"

#include "server/assets/geometry/slice.h"
#include "server/batch/items/deformation.h"

namespace scenecast::batch {
namespace {

using assets::ConvexPolygon;

constexpr size_t kMostSnappedItems = 32;
// The cosine of 30 degrees.
constexpr double kCreaseCosine = 0.866;

// It works in the space of the patch's camera, whose -Z is the ray.
class Snapper {
 public:
  Snapper(const SnapPatch& patch, const ItemStore& store)
      : patch_(patch),
        store_(store),
        eye_(patch.view.viewpoint),
        side_(static_cast<int>(patch.view.size.width)),
        least_pixel_(patch.view.PixelAt(0)),
        pixel_per_metre_(patch.view.PixelAt(1) - least_pixel_) {
    for (const scene::Section& section : eye_.lens.sections)
      planes_.push_back(section.From(eye_.position) * glm::mat4_cast(eye_.rotation));
  }

  void Search(Slot slot) {
    const ItemKind& kind = store_[slot].kind;
    const assets::Geometry& geometry = **kind.geometry;
    if (store_.table().FacesCamera(slot) || store_.palette()[kind.material].shader.reach > 0)
      return;
    slot_ = slot;
    slack_ = store_[slot].chunk->slack();
    const glm::dmat4 transform = glm::mat4_cast(glm::inverse(eye_.rotation)) *
                                 store_.table().EyeFromItem(slot, eye_.position);
    std::vector<glm::dvec3> points;
    std::vector<uint8_t> outside;
    for (const glm::vec3& position : PositionsOf(geometry, kind.deformed, store_.table(), slot))
      outside.push_back(SidesBeyond(points.emplace_back(transform * glm::dvec4(position, 1))));
    const auto each = static_cast<size_t>(geometry.topology);
    edges_.clear();
    faces_.clear();
    std::vector<ConvexPolygon> strokes;
    for (size_t i = 0; i + each <= geometry.indices.size(); i += each) {
      ConvexPolygon corners;
      uint8_t beyond = 15;
      for (const uint32_t index : std::span(geometry.indices).subspan(i, each)) {
        corners.push_back(points[index]);
        beyond &= outside[index];
      }
      if (beyond != 0) continue;
      each == 3 ? faces_.push_back({corners[0], corners[1], corners[2]})
                : strokes.push_back(corners);
    }
    for (const glm::dvec4& plane : planes_) OfferSurface(plane.w / plane.z);
    for (const ConvexPolygon& stroke : strokes) OfferEdge(stroke, {0, 0, 1}, /*has_corners=*/true);
    for (const Face& face : faces_) AddTriangle(face);
    for (const auto& [key, edge] : edges_) {
      if (edge.faces != 2 || edge.creased)
        OfferEdge({edge.ends[0], edge.ends[1]}, edge.normal, /*has_corners=*/true);
    }
  }

  std::optional<Snapped> best() const {
    if (best_.slot == kNoSlot) return std::nullopt;
    const auto in_world = [&](const glm::dvec3& point) {
      return eye_.position + eye_.rotation * point;
    };
    return Snapped{best_.kind,
                   best_.slot,
                   in_world(best_.point),
                   eye_.rotation * best_.normal,
                   {in_world(best_.edge[0]), in_world(best_.edge[1])}};
  }

 private:
  enum Tier { kCorner, kEdge, kAnyVertex, kSurface };
  using Cell = std::array<double, 3>;
  using Face = std::array<glm::dvec3, 3>;
  struct MeshEdge {
    assets::Segment ends;
    // Of the face that is turned most to the camera.
    glm::dvec3 normal;
    int faces = 0;
    bool creased = false;
  };

  double PixelAt(const glm::dvec3& point) const {
    return least_pixel_ - pixel_per_metre_ * point.z;
  }

  // A bit for each side of the patch.
  uint8_t SidesBeyond(const glm::dvec3& point) const {
    const double half = PixelAt(point) * side_ / 2;
    return (point.x > half ? 1 : 0) | (point.x < -half ? 2 : 0) | (point.y > half ? 4 : 0) |
           (point.y < -half ? 8 : 0);
  }

  // Some pixel beside it shows nothing that is clearly nearer.
  bool Shows(const glm::dvec3& point) const {
    const glm::ivec2 middle = glm::round(glm::dvec2(point.x, -point.y) / PixelAt(point));
    for (int i = 0; i < 9; ++i) {
      const glm::ivec2 pixel =
          glm::clamp(middle + glm::ivec2(i % 3, i / 3) - 1 + side_ / 2, 0, side_ - 1);
      const double depth = patch_.depths[pixel.y * side_ + pixel.x];
      if (depth == 0 || depth > -point.z - 2 * PixelAt(point)) return true;
    }
    return false;
  }

  // Beside a silhouette, the pixels cannot tell the near corner of a wall from the far one.
  bool IsBehindItsItem(const glm::dvec3& point) const {
    constexpr double kEdgeSlack = 1e-9;
    const glm::dvec3 back = pixel_per_metre_ == 0 ? glm::dvec3(0, 0, 1) : glm::normalize(-point);
    // Through the faces that a section removes, the ray may have entered a cap.
    int entered = 0;
    for (const Face& face : faces_) {
      const glm::dmat3 sides(face[1] - face[0], face[2] - face[0], -back);
      const double facing = -glm::determinant(sides);
      if (std::abs(facing) <= kEdgeSlack * glm::length(sides[0]) * glm::length(sides[1])) continue;
      const glm::dvec3 met = glm::inverse(sides) * (point - face[0]);
      if (std::min({met.x, met.y, 1 - met.x - met.y}) < -kEdgeSlack || met.z <= slack_ ||
          -(point + met.z * back).z < eye_.lens.near)
        continue;
      if (!Kept({point + met.z * back}).empty()) return true;
      entered += facing > 0 ? 1 : -1;
    }
    return entered != 0 && !Kept({point + PixelAt(point) * back}).empty();
  }

  ConvexPolygon Kept(ConvexPolygon polygon) const {
    for (const glm::dvec4& plane : planes_)
      polygon = assets::ClipPolygon(polygon, plane - glm::dvec4(0, 0, 0, 1e-3 * slack_));
    return polygon;
  }

  void Offer(Tier tier, const glm::dvec3& point, const glm::dvec3& normal,
             const assets::Segment& edge = {}) {
    const double pixels = glm::length(glm::dvec2(point)) / PixelAt(point);
    if (!(-point.z >= eye_.lens.near && pixels <= patch_.radius) ||
        std::pair(tier, pixels) >= rank_ || !Shows(point) || IsBehindItsItem(point))
      return;
    rank_ = {tier, pixels};
    best_ = {tier == kEdge ? v1::SNAP_EDGE : v1::SNAP_VERTEX, slot_, point,
             normal.z < 0 ? -normal : normal, edge};
  }

  // With one point it is only a corner.
  void OfferEdge(const ConvexPolygon& whole, const glm::dvec3& normal, bool has_corners) {
    const ConvexPolygon ends = Kept(whole);
    for (size_t i = 0; has_corners && i < ends.size(); ++i) Offer(kCorner, ends[i], normal);
    if (ends.size() != 2) return;
    const glm::dvec2 along = ends[1] - ends[0];
    const double share = -glm::dot(glm::dvec2(ends[0]), along) / glm::dot(along, along);
    if (std::isfinite(share))
      Offer(kEdge, glm::mix(ends[0], ends[1], std::clamp(share, 0.0, 1.0)), normal,
            {ends[0], ends[1]});
  }

  // Of the places where the ray meets the middle pixel's item, the one at that pixel's depth.
  void OfferSurface(double depth) {
    const size_t middle = patch_.slots.size() / 2;
    const glm::dvec3 point(0, 0, -depth);
    const double error = std::abs(depth - patch_.depths[middle]) / PixelAt(point);
    if (patch_.slots[middle] != slot_ || !(error < 1) || std::pair(kSurface, error) >= rank_)
      return;
    rank_ = {kSurface, error};
    best_ = {v1::SNAP_SURFACE, slot_, point};
  }

  void AddTriangle(const Face& corners) {
    const glm::dvec3 normal =
        glm::normalize(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
    if (!std::isfinite(normal.x)) return;
    int turns = 0;
    for (size_t i = 0; i < 3; ++i) {
      const glm::dvec3& from = corners[i];
      const glm::dvec3& to = corners[(i + 1) % 3];
      turns += from.x * to.y > from.y * to.x ? 1 : 0;
      if (!Kept({from}).empty()) Offer(kAnyVertex, from, normal);
      AddSide({from, to}, normal);
    }
    if (turns % 3 == 0) OfferSurface(-glm::dot(normal, corners[0]) / normal.z);
    for (const glm::dvec4& plane : planes_) {
      const std::optional<assets::Segment> crossing = assets::CrossingOf(corners, plane, slack_);
      if (crossing) OfferEdge({(*crossing)[0], (*crossing)[1]}, plane, /*has_corners=*/false);
    }
  }

  // Faces that meet need not share their vertices.
  void AddSide(const assets::Segment& ends, const glm::dvec3& normal) {
    const auto cell = [&](const glm::dvec3& point) {
      const glm::dvec3 steps = glm::round(point / slack_) + 0.0;
      return Cell{steps.x, steps.y, steps.z};
    };
    MeshEdge& edge =
        edges_
            .try_emplace(std::pair<Cell, Cell>(std::minmax(cell(ends[0]), cell(ends[1]))),
                         MeshEdge{ends, normal})
            .first->second;
    ++edge.faces;
    edge.creased |= glm::dot(edge.normal, normal) < kCreaseCosine;
    if (normal.z > edge.normal.z) edge.normal = normal;
  }

  const SnapPatch& patch_;
  const ItemStore& store_;
  const scene::Viewpoint& eye_;
  const int side_;
  // The metres of a pixel at a depth of 0, and what each metre adds.
  const double least_pixel_;
  const double pixel_per_metre_;
  std::vector<glm::dvec4> planes_;
  // Of the item that is being searched.
  Slot slot_ = kNoSlot;
  double slack_ = 0;
  std::vector<Face> faces_;
  std::map<std::pair<Cell, Cell>, MeshEdge> edges_;
  Snapped best_;
  std::pair<Tier, double> rank_{kSurface, HUGE_VAL};
};

}  // namespace

std::optional<Snapped> SnapIn(const SnapPatch& patch, const ItemStore& store) {
  // From the middle outward.
  std::vector<size_t> pixels(patch.slots.size());
  std::iota(pixels.begin(), pixels.end(), 0);
  const int side = static_cast<int>(patch.view.size.width);
  std::ranges::stable_sort(pixels, {}, [&](size_t pixel) {
    return glm::length(glm::vec2(glm::ivec2(pixel % side, pixel / side) - side / 2));
  });
  Snapper snapper(patch, store);
  absl::flat_hash_set<Slot> done = {kNoSlot};
  for (size_t i = 0; i < pixels.size() && done.size() <= kMostSnappedItems; ++i) {
    if (done.insert(patch.slots[pixels[i]]).second) snapper.Search(patch.slots[pixels[i]]);
  }
  return snapper.best();
}

}  // namespace scenecast::batch
