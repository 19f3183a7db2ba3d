#include "server/batch/items/hull_cache.h"

#include <numeric>

namespace scenecast::batch {
namespace {

std::vector<glm::vec3> ExtremePoints(std::span<const glm::vec3> positions) {
  // Of a large geometry, an even sample stands in along all but the three axes.
  constexpr size_t kMostSampled = 50'000;
  std::vector<size_t> extremes;
  // One of each opposite pair of directions whose parts go from -2 to 2.
  for (int i = 63; i < 125 && !positions.empty(); ++i) {
    const glm::ivec3 steps = glm::ivec3(i % 5, i / 5 % 5, i / 25) - 2;
    if (std::gcd(std::gcd(steps.x, steps.y), steps.z) > 1) continue;
    const glm::vec3 way = steps;
    const size_t stride = glm::dot(way, way) == 1 ? 1 : 1 + positions.size() / kMostSampled;
    std::pair<float, size_t> least(HUGE_VALF, 0);
    std::pair<float, size_t> most(-HUGE_VALF, 0);
    for (size_t k = 0; k < positions.size(); k += stride) {
      const float along = glm::dot(way, positions[k]);
      if (along < least.first) least = {along, k};
      if (along > most.first) most = {along, k};
    }
    extremes.insert(extremes.end(), {least.second, most.second});
  }
  std::ranges::sort(extremes);
  extremes.erase(std::unique(extremes.begin(), extremes.end()), extremes.end());
  std::vector<glm::vec3> points(extremes.size());
  std::ranges::transform(extremes, points.begin(), [&](size_t k) { return positions[k]; });
  return points;
}

bool HasNoneInFront(const assets::Geometry& geometry, std::span<const glm::vec3> points) {
  const auto slack = static_cast<float>(1e-3 * glm::length(geometry.bounds.half_size()));
  for (size_t i = 0; i < geometry.indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return geometry.positions[geometry.indices[i + k]]; };
    const glm::vec3 normal = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    const float area = glm::length(normal);
    // A sliver's normal is mostly rounding.
    if (area > slack * slack * 1e-2F && std::ranges::any_of(points, [&](const glm::vec3& point) {
          return glm::dot(normal, point - corner(0)) > slack * area;
        }))
      return false;
  }
  return true;
}

}  // namespace

const Hull& HullCache::Of(const assets::GeometryRef& geometry) {
  if (entries_.size() >= sweep_at_) {
    absl::erase_if(entries_, [](const auto& entry) { return entry.second.source.expired(); });
    sweep_at_ = 2 * entries_.size() + 64;
  }
  Entry& entry = entries_[geometry.get()];
  if (entry.source.expired()) {
    entry = {geometry, {ExtremePoints(geometry->positions)}};
    entry.hull.convex = geometry->strokes() ||
                        (!geometry->deforms() && HasNoneInFront(*geometry, entry.hull.points));
  }
  return entry.hull;
}

}  // namespace scenecast::batch
