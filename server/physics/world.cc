#include "server/physics/contacts/contact_callbacks.h"
#include "server/physics/contacts/narrowphase.h"
#include "server/physics/contacts/tunnelling.h"
#include "server/physics/world_parts.h"

namespace scenecast::physics {
namespace {

class Waker final : public btBroadphaseAabbCallback {
 public:
  explicit Waker(const RigidBody& cause) : cause_(cause) {}

  bool process(const btBroadphaseProxy* proxy) override {
    // A kinematic one has to be awake to notice a trigger that came to it.
    if (RigidBody& body = RigidBody::Of(*proxy); body.Meets(cause_) && &body != &cause_)
      body.bullet().activate(body.bullet().isKinematicObject() && !cause_.settings().dynamics);
    return true;
  }

 private:
  const RigidBody& cause_;
};

}  // namespace

void World::Parts::WakeAround(const RigidBody& body) {
  Waker waker(body);
  const btBroadphaseProxy& proxy = *body.bullet().getBroadphaseHandle();
  broadphase.aabbTest(proxy.m_aabbMin, proxy.m_aabbMax, waker);
  disturbed = true;
}

World::World(uint64_t most_pairs) : parts_(std::make_unique<Parts>(most_pairs)) {
  InstallContactCallbacks();

  parts_->dispatcher.setNearCallback(FindContactsOfPair);
  btDiscreteDynamicsWorld& world = parts_->world;
  world.setForceUpdateAllAabbs(false);
  world.getDispatchInfo().m_allowedCcdPenetration = 0;
  world.getSolverInfo().m_restitutionVelocityThreshold = kSlowestBounce;
  // Up to this depth, pushing two apart also leaves them faster, which would add to a bounce.
  world.getSolverInfo().m_splitImpulsePenetrationThreshold = -0.005;
}

World::~World() = default;

void World::SetGravity(const glm::dvec3& gravity) {
  if (std::exchange(parts_->gravity, gravity) == gravity) return;
  for (const auto& [number, body] : parts_->movers) body->SetWorldGravity(gravity);
}

void World::Put(uint64_t number, const Settings& settings, const Frame& frame) {
  State state{frame};
  std::optional<Spring> spring;
  if (const auto found = parts_->bodies.find(number); found != parts_->bodies.end()) {
    if (found->second->Adjust(settings)) return;
    state = found->second->state();
    state.asleep = false;
    if (!found->second->settings().dynamics.value_or(Dynamics()).walking)
      state.flight = state.velocity;
    spring = found->second->spring();
    Remove(number);
  }
  RigidBody& body =
      *(parts_->bodies[number] = std::make_unique<RigidBody>(number, settings, parts_->gravity));
  body.Set(state);
  if (settings.dynamics) body.Hold(spring);
  if (settings.dynamics || settings.kinematic) parts_->movers[number] = &body;
  parts_->world.addRigidBody(&body.bullet(), btBroadphaseProxy::DefaultFilter,
                             btBroadphaseProxy::AllFilter);
  parts_->WakeAround(body);
}

void World::Remove(uint64_t number) {
  RigidBody& body = *parts_->bodies.at(number);
  parts_->WakeAround(body);
  parts_->joints.DetachFrom(number);
  parts_->broadphase.Forget(number);
  parts_->world.removeRigidBody(&body.bullet());
  parts_->movers.erase(number);
  parts_->bodies.erase(number);
}

void World::Teleport(uint64_t number, const State& state) {
  RigidBody& body = *parts_->bodies.at(number);
  parts_->WakeAround(body);
  Set(number, state);
  parts_->WakeAround(body);
  parts_->joints.WakeJoinedTo(number);
}

void World::Move(uint64_t number, const Frame& frame) {
  RigidBody& body = *parts_->bodies.at(number);
  if (!body.bullet().isKinematicObject()) return Teleport(number, {frame});
  parts_->WakeAround(body);
  body.MoveTo(frame);
  parts_->world.updateSingleAabb(&body.bullet());
}

void World::Set(uint64_t number, const State& state) {
  RigidBody& body = *parts_->bodies.at(number);
  body.Set(state);
  parts_->world.updateSingleAabb(&body.bullet());
  // Its box is all of space wherever it is, so nothing else would look for what it now reaches.
  if (body.settings().shape.kind == Shape::Kind::kPlane)
    parts_->world.refreshBroadphaseProxy(&body.bullet());
}

void World::Push(uint64_t number, const glm::dvec3& impulse, const std::optional<glm::dvec3>& at,
                 const glm::dvec3& angular_impulse) {
  parts_->bodies.at(number)->Push(impulse, at, angular_impulse);
}

void World::Hold(uint64_t number, const std::optional<Spring>& spring) {
  parts_->bodies.at(number)->Hold(spring);
}

State World::StateOf(uint64_t number) const { return parts_->bodies.at(number)->state(); }

void World::PutJoint(uint64_t number, const JointSettings& settings, const JointEnd& first,
                     const JointEnd& second) {
  parts_->disturbed |= parts_->joints.Put(number, settings, first, second);
}

void World::RemoveJoint(uint64_t number) { parts_->disturbed |= parts_->joints.Remove(number); }

void World::Step(double seconds) {
  parts_->joints.BeforeStep(seconds);
  for (const auto& [number, body] : parts_->movers) {
    body->deep_contacts = {};
    body->BeforeStep(parts_->world, seconds);
  }
  parts_->world.stepSimulation(seconds, 0);
  std::vector<RigidBody*> moved;
  for (const auto& [number, body] : parts_->movers) {
    body->AfterStep();
    if (body->bullet().isActive()) moved.push_back(body);
  }
  // All are worked out before any is cut, so that two that meet stop at the same moment.
  std::vector<std::pair<RigidBody*, double>> cuts;
  for (RigidBody* body : moved) {
    if (const double share = ShareOfStepAllowed(parts_->broadphase, *body); share < 1)
      cuts.emplace_back(body, share);
  }
  for (const auto& [body, share] : cuts) body->CutStep(share);
  for (RigidBody* body : moved) {
    // Bullet would do this at the start of the next step, which is too late for queries.
    if (body->Strayed()) parts_->world.updateSingleAabb(&body->bullet());
  }
  parts_->disturbed = false;
}

size_t World::frozen_bodies() const { return parts_->broadphase.frozen_bodies(); }

bool World::active() const {
  return parts_->disturbed || std::ranges::any_of(parts_->movers, [](const auto& entry) {
           return entry.second->bullet().isActive();
         });
}

}  // namespace scenecast::physics
