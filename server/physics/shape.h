// The solid of a collider, at its size in the world.
#pragma once

#include <memory>

#include <glm/gtc/quaternion.hpp>

#include "server/physics/mesh.h"

namespace scenecast::physics {

// A place and a rotation of unit length.
struct Frame {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};

  Frame operator*(const Frame& inner) const {
    return {position + rotation * inner.position, rotation * inner.rotation};
  }
  glm::dvec3 operator*(const glm::dvec3& point) const { return position + rotation * point; }
  Frame Inverse() const { return {glm::conjugate(rotation) * -position, glm::conjugate(rotation)}; }
  bool operator==(const Frame&) const = default;
};

// About the origin.
struct Shape {
  enum class Kind { kPlane, kBox, kSphere, kCapsule, kMesh };

  Kind kind = Kind::kBox;
  // A box's half sizes. The radius in x, and half a capsule's length in y. A mesh's scale.
  glm::dvec3 size{1};
  std::shared_ptr<const Mesh> mesh{};

  // Of the box that holds it. A plane has none.
  glm::dvec3 HalfExtent() const;
  // Of a box along the axes that holds it once it is turned.
  glm::dvec3 HalfExtent(const glm::dquat& rotation) const;
  // A ball that lies inside a convex one. For the others, the radius is 0.
  glm::dvec3 InnerCentre() const;
  double InnerRadius() const;
  // How far the edges of a box or a hull are rounded, so that what touches it is found quickly. A
  // hull's margin lies outside it.
  double Margin() const;
  // `scale` may be negative.
  Shape Scaled(const glm::dvec3& scale) const;
  bool convex() const { return kind != Kind::kPlane && (mesh == nullptr || mesh->convex()); }
  bool operator==(const Shape&) const = default;
};

// A collider over the last tick, in the world.
struct MovingCollider {
  uint64_t number = 0;
  Shape shape;
  Frame from;
  Frame to;
  double friction = 0;
};

}  // namespace scenecast::physics
