#include "server/physics/compound.h"

#include <numbers>

#include "server/physics/bullet_types.h"

namespace scenecast::physics {
namespace {

double VolumeOf(const Shape& shape) {
  const glm::dvec3& size = shape.size;
  if (shape.kind == Shape::Kind::kBox) return 8 * size.x * size.y * size.z;
  if (shape.kind != Shape::Kind::kMesh) {
    const double length = shape.kind == Shape::Kind::kCapsule ? 2 * size.y : 0;
    return std::numbers::pi * size.x * size.x * (size.x * 4 / 3 + length);
  }
  // The normal of each plane is twice as long as its face is large.
  double volume = 0;
  for (const glm::dvec4& plane : shape.mesh->planes()) volume -= plane.w / 6;
  return std::abs(volume * size.x * size.y * size.z);
}

}  // namespace

Frame MakeCompound(std::vector<Part> parts, Settings& settings) {
  std::vector<std::unique_ptr<btCollisionShape>> shapes;
  btCompoundShape whole(/*enableDynamicAabbTree=*/false);
  std::vector<double> shares;
  double volume = 0;
  for (const Part& part : parts) {
    whole.addChildShape(ToBullet(part.frame),
                        shapes.emplace_back(NewBulletShape(part.shape)).get());
    volume += shares.emplace_back(VolumeOf(part.shape));
  }
  for (double& share : shares) share /= volume;
  btTransform principal;
  btVector3 inertia;
  whole.calculatePrincipalAxisTransform(shares.data(), principal, inertia);
  Frame centre = ToFrame(principal);
  centre.rotation = glm::normalize(centre.rotation);

  settings.shape = {Shape::Kind::kBox, glm::dvec3(0)};
  settings.layers = settings.mask = 0;
  for (Part& part : parts) {
    part.frame = centre.Inverse() * part.frame;
    settings.shape.size =
        glm::max(settings.shape.size,
                 glm::abs(part.frame.position) + part.shape.HalfExtent(part.frame.rotation));
    settings.layers |= part.layers;
    settings.mask |= part.mask;
  }
  settings.parts = std::move(parts);
  settings.inertia = ToGlm(inertia);
  return centre;
}

}  // namespace scenecast::physics
