#include "server/batch/damage.h"

namespace scenecast::batch {
namespace {

using assets::Bounds;

// Each is a pass of its own, which costs about as much as this share of the picture does.
constexpr size_t kMostRectangles = 4;
constexpr double kPassShare = 0.06;
constexpr double kLargestShare = 0.75;

// In pixels. It covers the rounding in shaders, and lines and points, whose bounds have no width.
double MarginOf(const FramePlan& plan) { return 2 + plan.widest_stroke; }

double AreaOf(const Rectangle& rectangle) { return static_cast<double>(rectangle.size().pixels()); }

Rectangle Around(const Rectangle& a, const Rectangle& b) {
  return {glm::min(a.low, b.low), glm::max(a.high, b.high)};
}

class DamageRegion {
 public:
  DamageRegion(const FramePlan& plan, const CullView& view)
      : pixels_from_eye_(view.PixelsFromEye()),
        whole_(view.size.width, view.size.height),
        near_(view.viewpoint.lens.near / 2),
        margin_(MarginOf(plan)) {
    for (const Draw& draw : plan.draws) content_.Add(draw.bounds, glm::dmat4(1));
  }

  void AddBox(const Bounds& box) { AddHull(box.corners()); }

  void AddShadow(Bounds box, const ShadingLight& light) {
    if (content_.empty()) return;
    const double blur = light.blur * (light.directional ? 1
                                                        : glm::distance(box.center(), light.way) +
                                                              glm::length(box.half_size()));
    box = {box.min - blur, box.max + blur};
    // A point of the box throws its shadow along a ray that lies between these, on each axis.
    const Bounds rays = light.directional ? Bounds{light.way, light.way}
                                          : Bounds{box.min - light.way, box.max - light.way};
    const double gap = glm::length(glm::clamp(glm::dvec3(0), rays.min, rays.max));
    if (gap > light.reach) return;
    // In rays: where the light ends, or there is nothing left to shade.
    double length = light.reach / gap;
    for (int i = 0; i < 3; ++i) {
      if (rays.min[i] > 0) length = std::min(length, (content_.max[i] - box.min[i]) / rays.min[i]);
      if (rays.max[i] < 0) length = std::min(length, (content_.min[i] - box.max[i]) / rays.max[i]);
    }
    if (!(length < 1e18)) return Add({{0, 0}, whole_});
    std::vector<glm::dvec3> points;
    for (const glm::dvec3& corner : box.corners()) {
      points.push_back(corner);
      points.push_back(corner + std::max(length, 0.0) *
                                    (light.directional ? light.way : corner - light.way));
    }
    AddHull(points);
  }

  const Region& region() const { return region_; }
  bool too_large() const {
    double share = 0;
    for (const Rectangle& rectangle : region_)
      share += kPassShare + AreaOf(rectangle) / (whole_.x * whole_.y);
    return share > kLargestShare;
  }

 private:
  // All that lies between the points.
  void AddHull(std::span<const glm::dvec3> points) {
    glm::dvec2 low(HUGE_VAL);
    glm::dvec2 high(-HUGE_VAL);
    const auto add = [&](const glm::dvec4& seen) {
      low = glm::min(low, glm::dvec2(seen) / seen.w);
      high = glm::max(high, glm::dvec2(seen) / seen.w);
    };
    std::vector<glm::dvec4> behind;
    std::vector<glm::dvec4> ahead;
    for (const glm::dvec3& point : points) {
      const glm::dvec4 seen = pixels_from_eye_ * glm::dvec4(point, 1);
      (seen.z < near_ ? behind : ahead).push_back(seen);
    }
    for (const glm::dvec4& seen : ahead) {
      add(seen);
      for (const glm::dvec4& other : behind) {
        glm::dvec4 crossing = glm::mix(seen, other, (seen.z - near_) / (seen.z - other.z));
        // Between far points, rounding could carry it behind the camera.
        crossing.w = std::max(crossing.w, 1e-30);
        add(crossing);
      }
    }
    low = glm::max(glm::floor(low - margin_), 0.0);
    high = glm::min(glm::ceil(high + margin_), whole_);
    if (low.x < high.x && low.y < high.y) Add({low, high});
  }

  void Add(const Rectangle& rectangle) {
    region_.push_back(rectangle);
    while (region_.size() > 1) {
      // What joining two would add to the area, and which.
      std::tuple<double, size_t, size_t> best{HUGE_VAL, 0, 0};
      for (size_t b = 1; b < region_.size(); ++b) {
        for (size_t a = 0; a < b; ++a) {
          const double joined = AreaOf(Around(region_[a], region_[b]));
          best = std::min(best, {joined - AreaOf(region_[a]) - AreaOf(region_[b]), a, b});
        }
      }
      const auto [waste, a, b] = best;
      if (region_.size() <= kMostRectangles && waste > kPassShare * whole_.x * whole_.y) return;
      region_[a] = Around(region_[a], region_[b]);
      region_[b] = region_.back();
      region_.pop_back();
    }
  }

  const glm::dmat4 pixels_from_eye_{};
  const glm::dvec2 whole_{};
  const double near_{};
  const double margin_{};
  // Of all that may be shaded.
  Bounds content_;
  Region region_;
};

}  // namespace

std::optional<Region> DamageOf(std::span<const ChangeLog::Change> changes, const FramePlan& plan,
                               const CullView& view, std::span<const ShadingLight> lights) {
  DamageRegion damage(plan, view);
  const scene::Viewpoint& eye = view.viewpoint;
  for (const ChangeLog::Change& change : changes) {
    if ((change.layers & eye.lens.layer_mask) == 0) continue;
    const Bounds box{change.bounds.min - eye.position, change.bounds.max - eye.position};
    damage.AddBox(box);
    for (const ShadingLight& light : lights) {
      if (change.may_cast_shadows) damage.AddShadow(box, light);
    }
    if (damage.too_large()) return std::nullopt;
  }
  return damage.region();
}

void Confine(const Region& region, const ItemStore& store, const CullView& view, FramePlan& plan) {
  const glm::dmat4 rows = glm::transpose(view.PixelsFromEye());
  // The planes around each rectangle, which face into it.
  std::vector<std::array<glm::dvec4, 4>> shafts;
  for (const Rectangle& rectangle : region) {
    const glm::dvec2 low = glm::dvec2(rectangle.low) - MarginOf(plan);
    const glm::dvec2 high = glm::dvec2(rectangle.high) + MarginOf(plan);
    shafts.push_back({rows[0] - low.x * rows[3], high.x * rows[3] - rows[0],
                      rows[1] - low.y * rows[3], high.y * rows[3] - rows[1]});
  }
  const auto shows = [&](const StoredItem& item) {
    const glm::dvec4 center(item.chunk->origin - view.viewpoint.position + glm::dvec3(item.center),
                            1);
    const auto reaches = [&](const glm::dvec4& plane) {
      return glm::dot(plane, center) >= -glm::dot(glm::abs(glm::dvec3(plane)),
                                                  glm::dvec3(item.half_size) + item.chunk->slack());
    };
    return std::ranges::any_of(
        shafts, [&](const auto& planes) { return std::ranges::all_of(planes, reaches); });
  };

  std::vector<ListEntry> list;
  std::vector<IndexRange> ranges;
  bool depth_is_stale = false;
  for (Draw draw : std::exchange(plan.draws, {})) {
    const size_t first_entry = std::exchange(draw.first_entry, list.size());
    const size_t first_range = std::exchange(draw.first_range, ranges.size());
    for (size_t i = 0; i < draw.entries; ++i) {
      if (!shows(store[plan.list[first_entry + i].slot])) continue;
      list.push_back(plan.list[first_entry + i]);
      if (draw.kind == Draw::Kind::kIndexed) ranges.push_back(plan.ranges[first_range + i]);
    }
    draw.entries = list.size() - draw.first_entry;
    depth_is_stale = depth_is_stale || draw.clears_depth;
    if (draw.entries == 0) continue;
    draw.clears_depth = std::exchange(depth_is_stale, false);
    plan.draws.push_back(draw);
  }
  plan.list = std::move(list);
  plan.ranges = std::move(ranges);
}

}  // namespace scenecast::batch
