#include "tests/bench/physics.h"

#include <array>
#include <deque>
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

// Of ten balls each, which start level and swing down.
Edit Chains(int links) {
  Edit edit;
  edit.SetScene({.clock = ClockMode::kManual});
  for (int i = 0; i < links; ++i) {
    const glm::dvec3 cell = glm::ivec3(i % 10, 0, i / 10);
    PhysicsJoint joint{.kind = BallJoint{}, .anchor = {-0.15, 0, 0}};
    if (cell.x > 0) joint.to = std::to_string(i - 1);
    edit.SetNode(std::to_string(i), {.position = cell * glm::dvec3(0.3, 0, 1),
                                     .collider = Collider{Sphere{0.1}},
                                     .body = Body{.can_sleep = false},
                                     .joint = joint});
  }
  return edit;
}

// It has 1,024 vertices, and blows against a ball.
Edit Flag() {
  Edit edit;
  edit.SetScene({.clock = ClockMode::kManual, .physics = Physics{.wind = {6, 0, 0}}})
      .SetNode("ball", {.position = {0, -0.8, 0}, .collider = Collider{Sphere{}}})
      .SetNode("flag", {.mesh = Mesh{Plane{{2, 2}, 31}},
                        .cloth = Cloth{.pins = {{{-1, 0, -1}, {-1, 0, 1}}}}});
  return edit;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasurePhysics(const PhysicsOptions& options) {
  const std::vector<glm::dvec3> starts = Starts(options.bodies);
  BareWorld bare(starts);
  const std::array edits = {Pit(starts), Chains(options.bodies), Flag()};
  std::array<LocalScene, 3> scenes;
  for (size_t i = 0; i < scenes.size(); ++i)
    RETURN_IF_ERROR(scenes.at(i).Commit(scenes.at(i).Stamp(edits.at(i))));
  std::array<double, 3> ours{};
  double theirs = 0;
  for (int tick = 0; tick < options.ticks; ++tick) {
    for (size_t i = 0; i < scenes.size(); ++i) {
      const v1::CommitRequest step = scenes.at(i).Stamp(Edit().Step(kTick));
      const Instant start = SteadyNow();
      RETURN_IF_ERROR(scenes.at(i).Commit(step));
      ours.at(i) += MillisecondsSince(start);
    }
    const Instant start = SteadyNow();
    bare.Step();
    theirs += MillisecondsSince(start);
  }
  const auto [pit, chains, flag] = ours;
  return nlohmann::ordered_json{{"bodies", options.bodies},
                                {"step_ms", Rounded(pit / options.ticks)},
                                {"bare_bullet_ms", Rounded(theirs / options.ticks)},
                                {"step_over_bare_bullet", Rounded(pit / theirs)},
                                {"chains_over_step", Rounded(chains / pit)},
                                {"cloth_over_step", Rounded(flag / pit)}};
}

}  // namespace scenecast::bench
