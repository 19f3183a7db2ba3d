// Booleans in exact arithmetic, by CGAL.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <variant>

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

  // Each edge of `closed` must have one triangle on each side. If the surface crosses or touches
  // itself, this gives the number of a corner of a triangle that does.
  static std::variant<ExactSolid, uint32_t> Of(const Polyhedron& closed,
                                               std::span<const SnappedPoint> snapped = {});

  // Nothing if the result would touch itself, at a point or along an edge.
  std::optional<ExactSolid> Combined(Boolean operation, const ExactSolid& other) const;

  // False if one shell lies in another that faces the same way, or beside one that does not.
  bool ShellsAgree() const;
  size_t triangles() const;
  Polyhedron Rounded() const;
  const Body& body() const { return *body_; }

 private:
  explicit ExactSolid(std::shared_ptr<const Body> body) : body_(std::move(body)) {}

  std::shared_ptr<const Body> body_;
};

// GMP aborts when it runs out of memory. After this it calls the new-handler, as all else does.
void AllocateNumbersWithNew();

}  // namespace scenecast::convert
