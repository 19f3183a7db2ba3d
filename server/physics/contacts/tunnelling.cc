#include "server/physics/contacts/tunnelling.h"

#include <algorithm>

#include <absl/functional/function_ref.h>

#include "server/physics/contacts/inner_edges.h"

namespace scenecast::physics {
namespace {

// How far a body may end a step inside another, as a share of its own thinnest half.
constexpr double kDeepest = 0.25;
// In metres. What is thinner can be pressed through a shell by a little in each step.
constexpr double kThinBody = 0.02;

struct StepHit {
  const Part& own;
  const Part& other;
  // The body's motion as the other sees it, and the share of that at which they meet.
  btVector3 way;
  double share = 0;
  // On the other, with the normal toward the body.
  btVector3 point;
  btVector3 normal;
};

void VisitAlongStep(btBroadphaseInterface& broadphase, const RigidBody& body,
                    btBroadphaseAabbCallback& visitor) {
  btVector3 low;
  btVector3 high;
  body.bullet().getAabb(low, high);
  low.setMin(low - body.LastStep());
  high.setMax(high - body.LastStep());
  broadphase.aabbTest(low, high, visitor);
}

// Sweeps a body along its last step, if that is long enough for it to have missed something.
class BodySweep final : btBroadphaseAabbCallback, btCollisionWorld::ConvexResultCallback {
 public:
  // It finds either the pairs that have a trigger, or those that have none.
  BodySweep(const RigidBody& body, bool triggers, absl::FunctionRef<void(const StepHit&)> found)
      : body_(body), triggers_(triggers), found_(found) {}

  void Run(btBroadphaseInterface& broadphase) {
    if (body_.LastStep().length() > body_.thinnest() && body_.settings().shape.convex())
      VisitAlongStep(broadphase, body_, *this);
  }

 private:
  // Each is met as it is now, so the sweep is by the motion between the two.
  bool process(const btBroadphaseProxy* proxy) override {
    other_ = &RigidBody::Of(*proxy);
    if (other_ == &body_ || (body_.settings().trigger || other_->settings().trigger) != triggers_ ||
        !body_.Meets(*other_))
      return true;
    way_ = body_.LastStep() - other_->LastStep();
    if (way_.length() <= body_.thinnest()) return true;
    btRigidBody& target = other_->bullet();
    for (part_ = 0; part_ < body_.parts().size(); ++part_) {
      end_ = body_.bullet().getWorldTransform() * ToBullet(body_.parts()[part_].frame);
      btCollisionWorld::objectQuerySingle(
          static_cast<const btConvexShape*>(&body_.ShapeOfPart(part_)),
          btTransform(end_.getBasis(), end_.getOrigin() - way_), end_, &target,
          target.getCollisionShape(), target.getWorldTransform(), *this, 0);
    }
    return true;
  }

  btScalar addSingleResult(btCollisionWorld::LocalConvexResult& result, bool in_world) override {
    // Despite its name, the point is in the world.
    StepHit hit{body_.parts()[part_],
                other_->PartHit(result.m_localShapeInfo),
                way_,
                result.m_hitFraction,
                result.m_hitPointLocal,
                NormalInWorld(result, in_world)};
    if (const Shape& shape = hit.other.shape; shape.mesh != nullptr && !shape.convex()) {
      const btVector3 centre =
          end_ * ToBullet(hit.own.shape.InnerCentre()) - way_ * (1 - hit.share);
      hit.normal = NormalAtInnerEdge(other_->ShapeOfPart(0), other_->bullet().getWorldTransform(),
                                     hit.point, hit.normal, centre, edge_tests_)
                       .value_or(hit.normal);
    }
    if (hit.own.Meets(hit.other)) found_(hit);
    return 1;
  }

  const RigidBody& body_;
  const bool triggers_{};
  const absl::FunctionRef<void(const StepHit&)> found_;
  uint64_t edge_tests_ = 0;
  // Of the sweep that is under way.
  RigidBody* other_ = nullptr;
  size_t part_ = 0;
  btTransform end_;
  btVector3 way_{0, 0, 0};
};

// A shell pushes a body out to the side that its middle is on. So the middle must not cross it,
// which a body that already touches it and turns could do unseen by a sweep.
class MiddleRay final : btBroadphaseAabbCallback, btCollisionWorld::RayResultCallback {
 public:
  explicit MiddleRay(const RigidBody& body) : body_(body) {}

  double ShareAllowed(btBroadphaseInterface& broadphase) {
    if (body_.thinnest() < kThinBody || body_.LastStep().length() > kDeepest * body_.thinnest())
      VisitAlongStep(broadphase, body_, *this);
    return share_;
  }

 private:
  bool process(const btBroadphaseProxy* proxy) override {
    RigidBody& other = RigidBody::Of(*proxy);
    const Shape& shape = other.settings().shape;
    if (shape.mesh == nullptr || shape.convex() || other.settings().trigger || !body_.Meets(other))
      return true;
    way_ = body_.LastStep() - other.LastStep();
    btRigidBody& target = other.bullet();
    for (const Part& part : body_.parts()) {
      if (!part.Meets(other.parts()[0])) continue;
      const btVector3 end =
          body_.bullet().getWorldTransform() * ToBullet(part.frame * part.shape.InnerCentre());
      btCollisionWorld::rayTestSingle(btTransform(btMatrix3x3::getIdentity(), end - way_),
                                      btTransform(btMatrix3x3::getIdentity(), end), &target,
                                      target.getCollisionShape(), target.getWorldTransform(),
                                      *this);
    }
    return true;
  }

  btScalar addSingleResult(btCollisionWorld::LocalRayResult& hit, bool /*in_world*/) override {
    const double approach = std::abs(way_.dot(hit.m_hitNormalLocal.normalized()));
    share_ =
        std::clamp(hit.m_hitFraction - (1 - kDeepest) * body_.thinnest() / approach, 0.0, share_);
    return 1;
  }

  const RigidBody& body_;
  btVector3 way_{0, 0, 0};
  double share_ = 1;
};

}  // namespace

double ShareOfStepAllowed(btBroadphaseInterface& broadphase, const RigidBody& body) {
  double share = 1;
  if (!body.settings().dynamics || body.settings().trigger || body.settings().dynamics->walking)
    return share;
  const auto stop = [&](const StepHit& hit) {
    if (const double approach = -hit.way.dot(hit.normal); approach > 0)
      share = std::min(share, hit.share + kDeepest * body.thinnest() / approach);
  };
  BodySweep(body, /*triggers=*/false, stop).Run(broadphase);
  return std::min(share, MiddleRay(body).ShareAllowed(broadphase));
}

void AddCrossings(btBroadphaseInterface& broadphase, const RigidBody& body, Contacts& contacts) {
  const auto add = [&](const StepHit& hit) {
    const double sign = hit.own.number < hit.other.number ? 1 : -1;
    contacts.try_emplace(std::minmax(hit.own.number, hit.other.number),
                         Contact{ToGlm(hit.point), ToGlm(hit.normal) * sign});
  };
  BodySweep(body, /*triggers=*/true, add).Run(broadphase);
}

}  // namespace scenecast::physics
