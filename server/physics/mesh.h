// A convex hull or a shell of triangles, which any number of colliders can share.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include <absl/status/statusor.h>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

class btBvhTriangleMeshShape;
class btTriangleIndexVertexArray;

namespace scenecast::physics {

// Immutable once it is made. Its points are moved so that the middle of their bounds is the origin.
class Mesh {
 public:
  // Each is INVALID_ARGUMENT if it is degenerate. `source` is kept as long as the result is.
  static absl::StatusOr<std::shared_ptr<const Mesh>> Hull(
      std::vector<glm::vec3> points, std::shared_ptr<const void> source = nullptr);
  // The indices are in range.
  static absl::StatusOr<std::shared_ptr<const Mesh>> Shell(
      std::vector<glm::vec3> points, std::vector<uint32_t> indices,
      std::shared_ptr<const void> source = nullptr);

  Mesh(std::vector<glm::vec3> points, std::shared_ptr<const void> source);
  Mesh(const Mesh&) = delete;
  ~Mesh();

  bool convex() const { return tree_ == nullptr; }
  // Where its origin is among the points that were given.
  const glm::dvec3& center() const { return center_; }
  const glm::dvec3& half_extent() const { return half_extent_; }
  // The centre of a hull's volume, and its distance from the nearest face. The origin of a wedge is
  // on its surface, and that of another hull can be outside.
  const glm::dvec3& centroid() const { return centroid_; }
  double inner_radius() const { return inner_radius_; }
  const std::vector<glm::vec3>& points() const { return points_; }
  // A hull's come in pairs, for its edges, and a shell's in threes.
  const std::vector<uint32_t>& indices() const { return indices_; }
  // Of a hull's faces. Each gives a number above 0 for a point outside it, and is of any length.
  const std::vector<glm::dvec4>& planes() const { return planes_; }
  // For each of those, the points around the face and any others that are level with it, in order.
  // A face with no area has none.
  const std::vector<std::vector<uint8_t>>& outlines() const { return outlines_; }
  bool IsOnFace(size_t face, const glm::vec3& point) const;
  // Bullet only reads it.
  btBvhTriangleMeshShape* tree() const { return tree_.get(); }

 private:
  std::vector<glm::vec3> points_;
  std::vector<uint32_t> indices_;
  std::vector<glm::dvec4> planes_;
  std::vector<std::vector<uint8_t>> outlines_;
  glm::dvec3 center_{0};
  glm::dvec3 half_extent_{0};
  glm::dvec3 centroid_{0};
  double inner_radius_ = HUGE_VAL;
  std::shared_ptr<const void> source_;
  std::unique_ptr<btTriangleIndexVertexArray> triangles_;
  std::unique_ptr<btBvhTriangleMeshShape> tree_;
};

}  // namespace scenecast::physics
