// What particles can hit. All here is in the world.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::sim {

class Obstacles {
 public:
  struct Box {
    glm::dvec3 min{0};
    glm::dvec3 max{0};
  };
  struct Candidate {
    // Around what it has in some region during this tick.
    Box box;
    // Good until the obstacles change.
    uint32_t handle = 0;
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

    // A margin around the corner of a turned box reaches farther than itself.
    Box Reach() const { return {glm::min(from, to) - 2 * margin, glm::max(from, to) + 2 * margin}; }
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
    // It has gone, or has another kind of shape.
    bool gone = false;
    // At once, so no path meets it on the way.
    bool resized = false;
    glm::dmat4 after_from_before{1};
  };

  virtual ~Obstacles() = default;

  // The first.
  virtual std::optional<Impact> Cast(const Path& path) const = 0;
  // The same, if only these could be in its way.
  virtual std::optional<Impact> CastAmong(const Path& path,
                                          std::span<const uint32_t> handles) const = 0;
  // Adds those in `region`. Neighbours tend to come together.
  virtual void AddCandidates(const Box& region, uint32_t layer_mask,
                             std::vector<Candidate>& candidates) const = 0;
  virtual bool any_moved() const = 0;
  // Null if it has stayed.
  virtual const Move* MoveOf(uint32_t obstacle) const = 0;
};

}  // namespace scenecast::sim
