#include "server/physics/bullet_types.h"

namespace scenecast::physics {

glm::dvec3 Shape::HalfExtent() const {
  if (kind == Kind::kSphere) return glm::dvec3(size.x);
  if (kind == Kind::kCapsule) return {size.x, size.x + size.y, size.x};
  return kind == Kind::kMesh ? mesh->half_extent() * glm::abs(size) : size;
}

glm::dvec3 Shape::HalfExtent(const glm::dquat& rotation) const {
  const glm::dmat3 axes = glm::mat3_cast(rotation);
  return glm::dmat3(glm::abs(axes[0]), glm::abs(axes[1]), glm::abs(axes[2])) * HalfExtent();
}

glm::dvec3 Shape::InnerCentre() const {
  return mesh == nullptr ? glm::dvec3(0) : mesh->centroid() * size;
}

double Shape::InnerRadius() const {
  if (!convex()) return 0;
  const glm::dvec3 half = mesh == nullptr ? HalfExtent() : glm::abs(size) * mesh->inner_radius();
  return std::min({half.x, half.y, half.z});
}

double Shape::Margin() const { return std::min(0.002, 0.1 * InnerRadius()); }

Shape Shape::Scaled(const glm::dvec3& scale) const {
  const glm::dvec3 by = glm::abs(scale);
  Shape scaled = *this;
  if (kind == Kind::kBox) scaled.size *= by;
  if (kind == Kind::kSphere) scaled.size *= std::max({by.x, by.y, by.z});
  if (kind == Kind::kCapsule) scaled.size *= glm::dvec3(std::max(by.x, by.z), by.y, 0);
  if (kind == Kind::kMesh) scaled.size *= scale;

  return scaled;
}

std::unique_ptr<btCollisionShape> NewBulletShape(const Shape& shape) {
  switch (shape.kind) {
    case Shape::Kind::kPlane:
      return std::make_unique<btStaticPlaneShape>(btVector3(0, 1, 0), 0);
    case Shape::Kind::kBox:
      return std::make_unique<btBoxShape>(ToBullet(shape.size));
    case Shape::Kind::kSphere:
      return std::make_unique<btSphereShape>(shape.size.x);
    case Shape::Kind::kCapsule:
      return std::make_unique<btCapsuleShape>(shape.size.x, 2 * shape.size.y);
    case Shape::Kind::kMesh:
      break;
  }
  if (!shape.mesh->convex())
    return std::make_unique<btScaledBvhTriangleMeshShape>(shape.mesh->tree(), ToBullet(shape.size));
  auto hull = std::make_unique<btConvexHullShape>();
  for (const glm::vec3& point : shape.mesh->points())
    hull->addPoint(ToBullet(glm::dvec3(point) * shape.size), false);
  hull->setMargin(shape.Margin());
  hull->recalcLocalAabb();
  return hull;
}

}  // namespace scenecast::physics
