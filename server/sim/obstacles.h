// What particles can hit. All here is in the world.
#pragma once

#include <optional>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::sim {

class Obstacles {
 public:
  struct Box {
    glm::dvec3 min{0};
    glm::dvec3 max{0};
  };
  // The first four are as in physics::PointSweep.
  struct Path {
    glm::dvec3 from{0};
    glm::dvec3 to{0};
    double margin = 0;
    double tolerance = 0;
    uint32_t layer_mask = UINT32_MAX;
    // The obstacles make their moves of this tick meanwhile. Otherwise they have made them.
    bool while_moving = false;
  };
  struct Impact {
    // Of the path.
    double share = 0;
    // These two are as the obstacle's move leaves them.
    glm::dvec3 point{0};
    glm::dvec3 normal{0};
    // How far that move takes the point.
    glm::dvec3 shift{0};
    // Never 0.
    uint32_t obstacle = 0;
  };
  // What the last change did to one obstacle.
  struct Move {
    // It has gone, or has another shape.
    bool gone = false;
    glm::dmat4 after_from_before{1};
  };

  virtual ~Obstacles() = default;

  // The first.
  virtual std::optional<Impact> Cast(const Path& path) const = 0;
  // Adds a box around what each has in `region` during this tick. Neighbours tend to come together.
  virtual void AddBoxes(const Box& region, uint32_t layer_mask, std::vector<Box>& boxes) const = 0;
  virtual bool any_moved() const = 0;
  // Null if it has stayed.
  virtual const Move* MoveOf(uint32_t obstacle) const = 0;
};

}  // namespace scenecast::sim
