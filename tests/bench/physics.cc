#include "tests/bench/physics.h"

#include <deque>
#include <numeric>
#include <random>

#include <btBulletDynamicsCommon.h>

#include "tests/bench/figures.h"
#include "tests/bench/local_scene.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr double kTick = 1.0 / 60;
// Of the pit that they fall into.
constexpr double kHalfWidth = 8;

// Boxes and balls of a metre take turns.
std::vector<glm::dvec3> Starts(int bodies) {
  std::mt19937 random(1);
  std::uniform_real_distribution jitter(-0.15, 0.15);
  std::vector<glm::dvec3> starts;
  for (int i = 0; i < bodies; ++i) {
    const glm::dvec3 cell = glm::ivec3(i % 10, i / 100, i / 10 % 10);
    starts.push_back(cell * 1.4 + glm::dvec3{jitter(random) - 6.3, 1, jitter(random) - 6.3});
  }
  return starts;
}

// The normals of the floor and the walls.
constexpr std::array<glm::dvec3, 5> kSides = {
    {{0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}};

// As its own examples set it up. Nothing sleeps, here or in the scene.
class BareWorld {
 public:
  explicit BareWorld(const std::vector<glm::dvec3>& starts) {
    world_.setGravity({0, -9.81, 0});
    for (const glm::dvec3& side : kSides)
      Add(planes_.emplace_back(btVector3(side.x, side.y, side.z), side.y > 0 ? 0 : -kHalfWidth), 0,
          {});
    for (size_t i = 0; i < starts.size(); ++i)
      i % 2 == 0 ? Add(box_, 1, starts[i]) : Add(ball_, 1, starts[i]);
  }

  void Step() { world_.stepSimulation(kTick, 0); }

 private:
  void Add(btCollisionShape& shape, double mass, const glm::dvec3& position) {
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape);
    if (mass > 0) shape.calculateLocalInertia(mass, info.m_localInertia);
    info.m_startWorldTransform.setOrigin({position.x, position.y, position.z});
    info.m_friction = std::sqrt(0.5);
    info.m_angularDamping = -std::expm1(-0.3);
    btRigidBody& body = bodies_.emplace_back(info);
    if (mass > 0) body.setActivationState(DISABLE_DEACTIVATION);
    world_.addRigidBody(&body);
  }

  btBoxShape box_{{0.5, 0.5, 0.5}};
  btSphereShape ball_{0.5};
  std::deque<btStaticPlaneShape> planes_;
  std::deque<btRigidBody> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

Edit Pit(const std::vector<glm::dvec3>& starts) {
  Edit edit;
  edit.SetScene({.clock = ClockMode::kManual});
  for (size_t i = 0; i < kSides.size(); ++i) {
    const glm::dvec3& side = kSides.at(i);
    edit.SetNode("side" + std::to_string(i), {.position = side * (side.y > 0 ? 0 : -kHalfWidth),
                                              .rotation = glm::dquat(glm::dvec3(0, 1, 0), side),
                                              .collider = Collider{HalfSpace{}}});
  }
  for (size_t i = 0; i < starts.size(); ++i)
    edit.SetNode(std::to_string(i), {.position = starts[i],
                                     .collider = i % 2 == 0 ? Collider{Box{}} : Collider{Sphere{}},
                                     .body = Body{.can_sleep = false}});
  return edit;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasurePhysics(const PhysicsOptions& options) {
  const std::vector<glm::dvec3> starts = Starts(options.bodies);
  BareWorld bare(starts);
  LocalScene scene;
  RETURN_IF_ERROR(scene.Commit(scene.Stamp(Pit(starts))));
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int tick = 0; tick < options.ticks; ++tick) {
    const v1::CommitRequest step = scene.Stamp(Edit().Step(kTick));
    Instant start = SteadyNow();
    RETURN_IF_ERROR(scene.Commit(step));
    ours.push_back(MillisecondsSince(start));
    start = SteadyNow();
    bare.Step();
    theirs.push_back(MillisecondsSince(start));
  }
  const auto mean = [](const std::vector<double>& all) {
    return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  };
  return nlohmann::ordered_json{{"bodies", options.bodies},
                                {"step_ms", Rounded(mean(ours))},
                                {"bare_bullet_ms", Rounded(mean(theirs))},
                                {"step_over_bare_bullet", Rounded(mean(ours) / mean(theirs))}};
}

}  // namespace scenecast::bench
