// The places where something has been, tick by tick.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::sim {

class TrailPath {
 public:
  struct Point {
    uint64_t tick = 0;
    glm::dvec3 position{0};
    // It was not reached from the point before, so nothing joins them.
    bool jumped = false;
  };

  TrailPath() = default;
  explicit TrailPath(std::vector<Point> points) : points_(std::move(points)) {}

  // `tick` must not be before the last one. A stay in one place keeps only its two ends.
  void Add(uint64_t tick, const glm::dvec3& position, double jump_distance);
  // Forgets all that came before `tick`.
  void StartAt(uint64_t tick);
  // Puts `points` in place of those from `tick` on.
  void ReplaceFrom(uint64_t tick, std::span<const Point> points);

  // Oldest first.
  const std::vector<Point>& points() const { return points_; }

 private:
  std::vector<Point> points_;
};

}  // namespace scenecast::sim
