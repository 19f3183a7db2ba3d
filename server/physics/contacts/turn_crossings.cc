#include "server/physics/contacts/turn_crossings.h"

#include <algorithm>

namespace scenecast::physics {
namespace {

constexpr double kMostPosesOfAPair = 512;

const btTransform& StartOf(const RigidBody& body) {
  const btRigidBody& bullet = body.bullet();
  return bullet.isActive() && !bullet.isStaticObject() ? body.start() : bullet.getWorldTransform();
}

// The farthest that the last step's turn took any point of it.
double ArcOf(const RigidBody& body) {
  if (body.settings().shape.kind == Shape::Kind::kSphere) return 0;
  return StartOf(body).getRotation().angleShortestPath(body.bullet().getOrientation()) *
         glm::length(body.settings().shape.HalfExtent());
}

// One part of a body, to be put anywhere along the last step.
class PartOnItsWay {
 public:
  PartOnItsWay(const RigidBody& body, size_t part) : body_(body), part_(body.parts()[part]) {
    // Bullet only reads it.
    object.setCollisionShape(const_cast<btCollisionShape*>(&body.ShapeOfPart(part)));
  }

  // It returns its bounds there.
  btDbvtVolume MoveTo(double share) {
    const btTransform& from = StartOf(body_);
    const btTransform& to = body_.bullet().getWorldTransform();
    object.setWorldTransform(btTransform(from.getRotation().slerp(to.getRotation(), share),
                                         from.getOrigin().lerp(to.getOrigin(), share)) *
                             ToBullet(part_.frame));
    return BoundsOf(*object.getCollisionShape(), object.getWorldTransform());
  }

  btCollisionObject object;

 private:
  const RigidBody& body_;
  const Part& part_;
};

struct FirstOverlap final : btCollisionWorld::ContactResultCallback {
  explicit FirstOverlap(const btCollisionObject& first) : first(first) {}

  btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* a, int, int,
                           const btCollisionObjectWrapper* /*b*/, int, int) override {
    const double sign = a->getCollisionObject() == &first ? 1 : -1;
    if (!found && point.getDistance() <= 0)
      found = {ToGlm(sign > 0 ? point.getPositionWorldOnB() : point.getPositionWorldOnA()),
               ToGlm(point.m_normalWorldOnB) * sign};
    return 0;
  }

  const btCollisionObject& first;
  std::optional<Contact> found;
};

}  // namespace

void TurnCrossings::AddFor(const RigidBody& body) {
  if (poses_left_ <= 0 || ArcOf(body) <= body.thinnest()) return;
  body_ = &body;
  btVector3 low = StartOf(body).getOrigin();
  btVector3 high = low;
  low.setMin(body.bullet().getCenterOfMassPosition());
  high.setMax(body.bullet().getCenterOfMassPosition());
  const btVector3 reach = btVector3(1, 1, 1) * glm::length(body.settings().shape.HalfExtent());
  world_.getBroadphase()->aabbTest(low - reach, high + reach, *this);
}

bool TurnCrossings::process(const btBroadphaseProxy* proxy) {
  const RigidBody& other = RigidBody::Of(*proxy);
  if (&other == body_ || !(body_->settings().trigger || other.settings().trigger) ||
      !body_->Meets(other))
    return true;
  for (size_t own = 0; own < body_->parts().size(); ++own) {
    for (size_t part = 0; part < other.parts().size(); ++part) AddForParts(own, other, part);
  }
  return true;
}

void TurnCrossings::AddForParts(size_t own_part, const RigidBody& other, size_t other_part) {
  const Part& own = body_->parts()[own_part];
  const Part& met = other.parts()[other_part];
  const std::pair<uint64_t, uint64_t> numbers = std::minmax(own.number, met.number);
  if (poses_left_ <= 0 || !own.Meets(met) || contacts_.contains(numbers)) return;
  PartOnItsWay a(*body_, own_part);
  PartOnItsWay b(other, other_part);
  const double way = ArcOf(*body_) + ArcOf(other) + (body_->LastStep() - other.LastStep()).length();
  const int poses = static_cast<int>(std::min(
      std::ceil(way / (own.shape.InnerRadius() + met.shape.InnerRadius())), kMostPosesOfAPair));
  FirstOverlap overlap(own.number < met.number ? a.object : b.object);
  for (int pose = 1; pose <= poses && !overlap.found; ++pose, --poses_left_) {
    const double share = static_cast<double>(pose) / poses;
    if (Intersect(a.MoveTo(share), b.MoveTo(share)))
      world_.contactPairTest(&a.object, &b.object, overlap);
  }
  if (overlap.found) contacts_[numbers] = *overlap.found;
}

}  // namespace scenecast::physics
