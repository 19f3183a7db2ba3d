#include "server/physics/corner_contacts.h"

#include <algorithm>
#include <array>
#include <span>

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
  // It is `swapped` if it is the second of its pair.
  explicit Corners(const btCollisionObjectWrapper& body, bool swapped = false)
      : shape_(*static_cast<const btConvexShape*>(body.getCollisionShape())),
        place_(body.getWorldTransform()),
        swapped_(swapped) {}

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
        swapped_ ? result.addContactPoint(-normal, corner - normal * radius, height - radius)
                 : result.addContactPoint(normal, corner - normal * height, height - radius);
    }
  }

 private:
  const btPolyhedralConvexShape& polyhedron() const {
    return static_cast<const btPolyhedralConvexShape&>(shape_);
  }

  const btConvexShape& shape_;
  const btTransform& place_;
  const bool swapped_{};
};

void AddCornersOnPlane(const btCollisionObjectWrapper& body, const btCollisionObjectWrapper& plane,
                       btManifoldResult& result) {
  const btTransform& place = plane.getWorldTransform();
  Corners(body).AddContacts(place.getBasis().getColumn(1), place.getOrigin(), result,
                            [](const btVector3&, double) { return true; });
}

// How far a face reaches into a body's box, along the axis of that where it reaches least.
double DepthInBox(const btCollisionObjectWrapper& body, std::span<const btVector3> face) {
  btVector3 low;
  btVector3 high;
  body.getCollisionShape()->getAabb(btTransform::getIdentity(), low, high);
  btVector3 from_below(-HUGE_VAL, -HUGE_VAL, -HUGE_VAL);
  btVector3 from_above = from_below;
  for (const btVector3& vertex : face) {
    const btVector3 local = body.getWorldTransform().invXform(vertex);
    from_below.setMax(local - low);
    from_above.setMax(high - local);
  }
  from_below.setMin(from_above);
  return from_below[from_below.minAxis()];
}

// The face is convex, and in the world.
void AddCornersOnFace(const btCollisionObjectWrapper& body, bool swapped,
                      std::span<const btVector3> face, btManifoldResult& result) {
  const btVector3 area = (face[1] - face[0]).cross(face[2] - face[0]);
  if (area.fuzzyZero()) return;
  const btVector3& centre = body.getWorldTransform().getOrigin();
  const btVector3 normal = area.normalized() * std::copysign(1.0, area.dot(centre - face[0]));
  const Corners corners(body, swapped);
  // The side of a table must not pull in a card that overhangs it.
  if (corners.DepthIn(normal, face[0]) >
      DepthInBox(body, face) + result.getPersistentManifold()->getContactBreakingThreshold())
    return;
  const double above = normal.dot(centre - face[0]);
  corners.AddContacts(normal, face[0], result, [&](const btVector3& corner, double height) {
    // A corner that is below the plane must have got there through the face.
    const btVector3 point = height < 0 ? centre.lerp(corner, above / (above - height)) : corner;
    for (size_t i = 0; i < face.size(); ++i) {
      if ((face[(i + 1) % face.size()] - face[i]).cross(point - face[i]).dot(area) < 0)
        return false;
    }
    return true;
  });
}

std::array<btVector3, 3> VerticesOf(const btCollisionObjectWrapper& triangle) {
  const auto& local =
      static_cast<const btTriangleShape*>(triangle.getCollisionShape())->m_vertices1;
  const btTransform& place = triangle.getWorldTransform();
  return {place * local[0], place * local[1], place * local[2]};
}

bool IsClearOfEdges(const btCollisionObjectWrapper& body,
                    const std::array<btVector3, 3>& triangle) {
  const double radius = body.getCollisionShape()->getAngularMotionDisc();
  for (size_t i = 0; i < 3; ++i) {
    const btVector3 along = (triangle[(i + 1) % 3] - triangle[i]).safeNormalize();
    if (along.cross(body.getWorldTransform().getOrigin() - triangle[i]).length() <= radius)
      return false;
  }
  return true;
}

// On the face that the body's middle is farthest outside.
void AddCornersOnBox(const btCollisionObjectWrapper& body, bool swapped,
                     const btCollisionObjectWrapper& box, btManifoldResult& result) {
  const btVector3 half =
      static_cast<const btBoxShape*>(box.getCollisionShape())->getHalfExtentsWithMargin();
  const btVector3 centre = box.getWorldTransform().invXform(body.getWorldTransform().getOrigin());
  const btVector3 outside = centre.absolute() - half;
  const int axis = outside.maxAxis();
  if (outside[axis] <= 0) return;
  btVector3 vertex = half;
  vertex[axis] = std::copysign(half[axis], centre[axis]);
  std::array<btVector3, 4> face;
  for (int i = 0; i < 4; ++i) {
    vertex[(axis + 1 + i % 2) % 3] *= -1;
    face.at(i) = box.getWorldTransform() * vertex;
  }
  AddCornersOnFace(body, swapped, face, result);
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

class OnFace final : public btConvexConvexAlgorithm {
 public:
  using btConvexConvexAlgorithm::btConvexConvexAlgorithm;

  struct Maker final : btCollisionAlgorithmCreateFunc {
    btCollisionAlgorithm* CreateCollisionAlgorithm(btCollisionAlgorithmConstructionInfo& info,
                                                   const btCollisionObjectWrapper* a,
                                                   const btCollisionObjectWrapper* b) override {
      return new (info.m_dispatcher1->allocateCollisionAlgorithm(sizeof(OnFace)))
          OnFace(info.m_manifold, info, a, b, &depths, 0, 0);
    }

    // It has no state.
    btGjkEpaPenetrationDepthSolver depths;
  };

  void processCollision(const btCollisionObjectWrapper* a, const btCollisionObjectWrapper* b,
                        const btDispatcherInfo& info, btManifoldResult* result) override {
    if (b->getCollisionShape()->getShapeType() == TRIANGLE_SHAPE_PROXYTYPE) {
      const std::array<btVector3, 3> triangle = VerticesOf(*b);
      // Otherwise only corners can touch, and Bullet's own contact would only add its error.
      if (!IsClearOfEdges(*a, triangle))
        btConvexConvexAlgorithm::processCollision(a, b, info, result);
      return AddCornersOnFace(*a, false, triangle, *result);
    }
    btConvexConvexAlgorithm::processCollision(a, b, info, result);
    if (b->getCollisionShape()->getShapeType() == BOX_SHAPE_PROXYTYPE)
      AddCornersOnBox(*a, false, *b, *result);
    else
      AddCornersOnBox(*b, true, *a, *result);
  }
};

}  // namespace

void InstallCornerContacts(btCollisionDispatcher& dispatcher) {
  static OnPlane::Maker on_plane;
  static OnFace::Maker on_face;
  for (const int shape :
       {BOX_SHAPE_PROXYTYPE, CONVEX_HULL_SHAPE_PROXYTYPE, CAPSULE_SHAPE_PROXYTYPE}) {
    dispatcher.registerCollisionCreateFunc(shape, STATIC_PLANE_PROXYTYPE, &on_plane);
    dispatcher.registerCollisionCreateFunc(STATIC_PLANE_PROXYTYPE, shape, &on_plane);
    dispatcher.registerCollisionCreateFunc(shape, TRIANGLE_SHAPE_PROXYTYPE, &on_face);
    // Bullet has all the contacts of two boxes.
    if (shape == BOX_SHAPE_PROXYTYPE) continue;
    dispatcher.registerCollisionCreateFunc(shape, BOX_SHAPE_PROXYTYPE, &on_face);
    dispatcher.registerCollisionCreateFunc(BOX_SHAPE_PROXYTYPE, shape, &on_face);
  }
}

}  // namespace scenecast::physics
