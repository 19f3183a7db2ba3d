#include "server/physics/corner_contacts.h"

#include <algorithm>
#include <array>

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionDispatch/btConvexConvexAlgorithm.h>
#include <BulletCollision/CollisionDispatch/btConvexPlaneCollisionAlgorithm.h>
#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>

namespace scenecast::physics {
namespace {

// A box, a hull or a capsule, as all that lies within a radius of the hull of some points.
class Corners {
 public:
  explicit Corners(const btCollisionObjectWrapper& body)
      : shape_(*static_cast<const btConvexShape*>(body.getCollisionShape())),
        place_(body.getWorldTransform()) {}

  // How far below a plane in the world it reaches.
  double DepthIn(const btVector3& normal, const btVector3& on_plane) const {
    return normal.dot(on_plane -
                      place_ * shape_.localGetSupportingVertex(-normal * place_.getBasis()));
  }

  // `covers` says whether the surface is there for a point at a height above its plane.
  template <typename Covers>
  void AddContacts(const btVector3& normal, const btVector3& on_plane, btManifoldResult& result,
                   const Covers& covers) const {
    const double radius = shape_.getShapeType() == BOX_SHAPE_PROXYTYPE ? 0 : shape_.getMargin();
    const double range = result.getPersistentManifold()->getContactBreakingThreshold();
    const bool capsule = shape_.getShapeType() == CAPSULE_SHAPE_PROXYTYPE;
    const int count = capsule ? 2 : polyhedron().getNumVertices();
    for (int i = 0; i < count; ++i) {
      btVector3 corner(0, 0, 0);
      if (capsule)
        corner.setY((2 * i - 1) * static_cast<const btCapsuleShape&>(shape_).getHalfHeight());
      else
        polyhedron().getVertex(i, corner);
      corner = place_ * corner;
      const double height = normal.dot(corner - on_plane);
      if (height - radius < range && covers(corner, height))
        result.addContactPoint(normal, corner - normal * height, height - radius);
    }
  }

 private:
  const btPolyhedralConvexShape& polyhedron() const {
    return static_cast<const btPolyhedralConvexShape&>(shape_);
  }

  const btConvexShape& shape_;
  const btTransform& place_;
};

void AddCornersOnPlane(const btCollisionObjectWrapper& body, const btCollisionObjectWrapper& plane,
                       btManifoldResult& result) {
  const btTransform& place = plane.getWorldTransform();
  Corners(body).AddContacts(place.getBasis().getColumn(1), place.getOrigin(), result,
                            [](const btVector3&, double) { return true; });
}

// How far a triangle reaches into a body's box, along the axis of that where it reaches least.
double DepthInBox(const btCollisionObjectWrapper& body, const std::array<btVector3, 3>& triangle) {
  btVector3 low;
  btVector3 high;
  body.getCollisionShape()->getAabb(btTransform::getIdentity(), low, high);
  btVector3 from_below(-HUGE_VAL, -HUGE_VAL, -HUGE_VAL);
  btVector3 from_above = from_below;
  for (const btVector3& vertex : triangle) {
    const btVector3 local = body.getWorldTransform().invXform(vertex);
    from_below.setMax(local - low);
    from_above.setMax(high - local);
  }
  from_below.setMin(from_above);
  return from_below[from_below.minAxis()];
}

void AddCornersOnTriangle(const btCollisionObjectWrapper& body,
                          const btCollisionObjectWrapper& face, btManifoldResult& result) {
  std::array<btVector3, 3> triangle;
  for (int i = 0; i < 3; ++i)
    triangle.at(i) = face.getWorldTransform() *
                     static_cast<const btTriangleShape*>(face.getCollisionShape())->getVertexPtr(i);
  const btVector3 area = (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]);
  if (area.fuzzyZero()) return;
  const btVector3& centre = body.getWorldTransform().getOrigin();
  const btVector3 normal = area.normalized() * std::copysign(1.0, area.dot(centre - triangle[0]));
  const Corners corners(body);
  // The side of a table must not pull in a card that overhangs it.
  if (corners.DepthIn(normal, triangle[0]) >
      DepthInBox(body, triangle) + result.getPersistentManifold()->getContactBreakingThreshold())
    return;
  const double above = normal.dot(centre - triangle[0]);
  corners.AddContacts(normal, triangle[0], result, [&](const btVector3& corner, double height) {
    // A corner that is below the plane must have got there through the triangle.
    const btVector3 point = height < 0 ? centre.lerp(corner, above / (above - height)) : corner;
    for (size_t i = 0; i < 3; ++i) {
      if ((triangle[(i + 1) % 3] - triangle[i]).cross(point - triangle[i]).dot(area) < 0)
        return false;
    }
    return true;
  });
}

class OnPlane final : public btConvexPlaneCollisionAlgorithm {
 public:
  using btConvexPlaneCollisionAlgorithm::btConvexPlaneCollisionAlgorithm;

  struct Maker final : btCollisionAlgorithmCreateFunc {
    btCollisionAlgorithm* CreateCollisionAlgorithm(btCollisionAlgorithmConstructionInfo& info,
                                                   const btCollisionObjectWrapper* a,
                                                   const btCollisionObjectWrapper* b) override {
      return new (info.m_dispatcher1->allocateCollisionAlgorithm(sizeof(OnPlane)))
          OnPlane(nullptr, info, a, b, a->getCollisionShape()->isConcave(), 0, 0);
    }
  };

  void processCollision(const btCollisionObjectWrapper* a, const btCollisionObjectWrapper* b,
                        const btDispatcherInfo& info, btManifoldResult* result) override {
    result->setPersistentManifold(nullptr);
    btConvexPlaneCollisionAlgorithm::processCollision(a, b, info, result);
    if (a->getCollisionShape()->isConcave()) std::swap(a, b);
    if (result->getPersistentManifold() != nullptr) AddCornersOnPlane(*a, *b, *result);
  }
};

class OnTriangle final : public btConvexConvexAlgorithm {
 public:
  using btConvexConvexAlgorithm::btConvexConvexAlgorithm;

  struct Maker final : btCollisionAlgorithmCreateFunc {
    btCollisionAlgorithm* CreateCollisionAlgorithm(btCollisionAlgorithmConstructionInfo& info,
                                                   const btCollisionObjectWrapper* a,
                                                   const btCollisionObjectWrapper* b) override {
      return new (info.m_dispatcher1->allocateCollisionAlgorithm(sizeof(OnTriangle)))
          OnTriangle(info.m_manifold, info, a, b, &depths, 0, 0);
    }

    // It has no state.
    btGjkEpaPenetrationDepthSolver depths;
  };

  void processCollision(const btCollisionObjectWrapper* a, const btCollisionObjectWrapper* b,
                        const btDispatcherInfo& info, btManifoldResult* result) override {
    btConvexConvexAlgorithm::processCollision(a, b, info, result);
    AddCornersOnTriangle(*a, *b, *result);
  }
};

}  // namespace

void InstallCornerContacts(btCollisionDispatcher& dispatcher) {
  static OnPlane::Maker on_plane;
  static OnTriangle::Maker on_triangle;
  for (const int shape :
       {BOX_SHAPE_PROXYTYPE, CONVEX_HULL_SHAPE_PROXYTYPE, CAPSULE_SHAPE_PROXYTYPE}) {
    dispatcher.registerCollisionCreateFunc(shape, STATIC_PLANE_PROXYTYPE, &on_plane);
    dispatcher.registerCollisionCreateFunc(STATIC_PLANE_PROXYTYPE, shape, &on_plane);
    dispatcher.registerCollisionCreateFunc(shape, TRIANGLE_SHAPE_PROXYTYPE, &on_triangle);
  }
}

}  // namespace scenecast::physics
