// Booleans in exact arithmetic, by CGAL.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include <glm/vec4.hpp>

#include "server/convert/solids/polyhedron.h"

namespace scenecast::convert {

enum class Boolean { kUnion, kSubtract, kIntersect };

// Puts a point exactly where three planes meet. A plane has the points whose dot product with its
// xyz is its w.
struct SnappedPoint {
  uint32_t point = 0;
  std::array<glm::dvec4, 3> planes{};
};

// A closed surface, which may be empty, and which neither crosses nor touches itself. Immutable.
class ExactSolid {
 public:
  struct Body;

  // Each edge of `closed` must have one triangle on each side. `moves` is empty, or has what to add
  // to each point after it is snapped. Nothing if the surface crosses or touches itself.
  static std::optional<ExactSolid> Of(const Polyhedron& closed,
                                      std::span<const SnappedPoint> snapped = {},
                                      std::span<const glm::dvec3> moves = {});

  // Nothing if the result would touch itself, at a point or along an edge.
  std::optional<ExactSolid> Combined(Boolean operation, const ExactSolid& other) const;

  // False if one shell lies in another that faces the same way, or beside one that does not.
  bool ShellsAgree() const;
  size_t triangles() const;
  Polyhedron Rounded() const;

 private:
  explicit ExactSolid(std::shared_ptr<const Body> body) : body_(std::move(body)) {}

  std::shared_ptr<const Body> body_;
};

}  // namespace scenecast::convert
