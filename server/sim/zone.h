// Shapes in which particles are born or die. zone.proto defines them.
#pragma once

#include <memory>
#include <vector>

#include <glm/glm.hpp>

#include "server/sim/random.h"

namespace scenecast::sim {

enum class Fill { kVolume, kSurface, kEdge };

// A point of a zone, and the unit vector that points out of the zone there.
struct Spot {
  glm::vec3 position{0};
  glm::vec3 normal{0, 1, 0};
};

// Lines or triangles to choose among, by their length or their area.
class Pieces {
 public:
  // One with no length or area is left out.
  void AddLine(const glm::vec3& start, const glm::vec3& end,
               const glm::vec3& normal = glm::vec3(0));
  void AddTriangle(const glm::vec3& a, const glm::vec3& b, const glm::vec3& c);
  // What adding one takes, at most.
  static constexpr size_t kBytesEach = 2 * (4 * sizeof(glm::vec3) + sizeof(double));

  double total() const { return totals_.empty() ? 0 : totals_.back(); }
  // `share` of the way through the total, which must not be 0. A line with no normal gets one at
  // random.
  Spot At(double share, Random& random) const;

 private:
  struct Piece {
    glm::vec3 corner;
    glm::vec3 first_side;
    // Zero for a line.
    glm::vec3 second_side;
    glm::vec3 normal;
  };

  void Add(const Piece& piece, double weight);

  std::vector<Piece> pieces_;
  // Up to the end of each.
  std::vector<double> totals_;
};

struct Zone {
  // Lines, paths and meshes are all pieces.
  enum class Shape { kPoint, kSphere, kBox, kDisc, kCylinder, kCone, kRing, kRect, kPieces };

  Shape shape = Shape::kPoint;
  float radius = 1;
  // The radius of a hollow, or of a ring's tube.
  float inner = 0;
  float height = 1;
  // A rect's Y is 0.
  glm::vec3 half_size{0.5F};
  std::shared_ptr<const Pieces> pieces;

  // Evenly over the zone.
  Spot Sample(Fill fill, Random& random) const;
  // For a ring or pieces: `share` of the way along.
  Spot Along(double share, Random& random) const;
  bool Contains(const glm::vec3& point) const;
};

// Evenly over the solid angle of a cone about a unit `axis`. The cosine is that of half its full
// angle.
glm::vec3 DirectionInCone(const glm::vec3& axis, float cosine, Random& random);

}  // namespace scenecast::sim
