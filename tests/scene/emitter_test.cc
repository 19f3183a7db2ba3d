// What one emitter does, through commits.

#include <scenecast/particles.h>

#include "server/scene/queries/particle_queries.h"
#include "tests/support/particle_scene.h"
#include "tests/support/samples.h"

namespace {
// Of this thread, through operator new.
thread_local uint64_t allocations = 0;
}  // namespace

void* operator new(size_t bytes) {
  ++allocations;
  return std::malloc(std::max<size_t>(bytes, 1));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace scenecast::test {
namespace {

using Emitters = ParticleSceneTest;

TEST_F(Emitters, ABallisticPathMatchesItsClosedForm) {
  ASSERT_OK(Put({.bursts = {{.at = 0.105, .count = 1}},
                 .lifespan = 9,
                 .speed = 10,
                 .direction = {3, 4, 0},
                 .gravity = {0, -9.81, 0}}));
  for (const double time : {1.0, 2.0, 3.0}) {
    const double t = time - 0.105;
    EXPECT_NEAR_VECTOR(SpritesAfter(Edit().Step(1))[0].position,
                       (6 * t, 8 * t - 9.81 * t * t / 2, 0), 2e-4);
  }
}

TEST_F(Emitters, DragCapAccelerationAndTimeScale) {
  ASSERT_OK(Put(Once({.velocity_x = 8, .drag = 0.5, .forces = {{0.5F}}})));
  const sim::Sprite dragged = SpritesAfter(Edit().Step(1))[0];
  EXPECT_NEAR(dragged.velocity.x, 2, 1e-4);
  EXPECT_NEAR(dragged.position.x, 6 / std::log(4), 1e-3);
  ASSERT_OK(Put(Once({.time_scale = 0.5, .max_velocity = 3, .forces = {{glm::dvec3(0, 0, 2)}}})));
  EXPECT_NEAR(SpritesAfter(Edit().Step(2))[0].velocity.z, 2, 1e-4);
  EXPECT_NEAR(SpritesAfter(Edit().Step(2))[0].velocity.z, 3, 1e-4);
}

TEST_F(Emitters, OrbitKeepsItsDistanceWindGustsAndSwayStaysLevel) {
  ASSERT_OK(Put(Once({.forces = {{OrbitForce{{-2, 0, 0}, 3}}}})));
  EXPECT_NEAR_VECTOR(SpritesAfter(Edit().Step(1))[0].position,
                     (-2 + 2 * std::cos(1.5), 0, -2 * std::sin(1.5)), 1e-3);
  ASSERT_OK(Put(Once({.forces = {{WindForce{{1, 0, 0}, 1, 0.5}}}})));
  EXPECT_GT(SpritesAfter(Edit().Step(1))[0].velocity.x, 1.3);
  EXPECT_NEAR(SpritesAfter(Edit().Step(59))[0].velocity.x, 60, 1.2);
  ASSERT_OK(Put(Once({.sway = 2}, 2)));
  const auto swayed = SpritesAfter(Edit().Step(1));
  EXPECT_GT(glm::distance(swayed[0].position, swayed[1].position), 0.1);
  EXPECT_EQ(swayed[0].position.y, 0);
}

TEST_F(Emitters, RateQuantityDelayDurationLoopAndStopAfter) {
  ASSERT_OK(Put({.rate = 10, .quantity = 3, .duration = 1, .delay = 0.5, .lifespan = 100}));
  EXPECT_EQ(AliveAfter(0.5), 0);
  EXPECT_EQ(AliveAfter(0.5), 15);
  EXPECT_EQ(AliveAfter(5), 30);
  EXPECT_FALSE(scene::CountParticles(*subject).emitters(0).emitting());
  EXPECT_EQ(AliveAfter(Edit().StartParticles("it").Step(1)), 45) << "it starts from the beginning";
  ASSERT_OK(Put({.bursts = {{.at = 0.1, .count = 4}},
                 .duration = 0.25,
                 .loop = true,
                 .stop_after = 22,
                 .lifespan = 100}));
  EXPECT_EQ(AliveAfter(1), 16);
  EXPECT_EQ(AliveAfter(1), 22);
}

TEST_F(Emitters, BurstsRepeatByTheirProbability) {
  ASSERT_OK(Put({.bursts = {{.at = 0.5, .count = 2, .every = 0.25}}, .lifespan = 100}));
  EXPECT_EQ(AliveAfter(0.5), 0);
  EXPECT_EQ(AliveAfter(0.6), 6);
  ASSERT_OK(Put({.bursts = {{.count = 1, .every = 0.001, .probability = 0.25}},
                 .max = 5000,
                 .lifespan = 100}));
  EXPECT_NEAR(AliveAfter(8), 2000, 160);
}

TEST_F(Emitters, PoolsCapsLifespansAndPrewarm) {
  ASSERT_OK(Put({.rate = 1e9, .lifespan = 100}));
  EXPECT_EQ(AliveAfter(1), 500);
  ASSERT_OK(Put({.rate = 100, .max_alive = 7}));
  EXPECT_EQ(AliveAfter(0.5), 7);
  ASSERT_OK(Put({.rate = 100, .prewarm = 5, .lifespan = 0.505}));
  EXPECT_NEAR(Alive(), 51, 1);
  EXPECT_NEAR(AliveAfter(3), 51, 1);
}

TEST_F(Emitters, ItLaysParticlesAlongItsWayButNotAJump) {
  ASSERT_OK(Put({.rate_over_distance = 2, .max = 100, .lifespan = 100}));
  const auto laid = SpritesAfter(Edit().MoveParticles("it", {4, 0, 0}).Step(0.1));
  ASSERT_EQ(laid.size(), 8);
  for (size_t i = 0; i < 8; ++i)
    EXPECT_NEAR(laid[i].position.x, 0.5 * static_cast<double>(i + 1), 1e-5);
  EXPECT_EQ(AliveAfter(Edit().JumpParticles("it", {8, 0, 0}).Step(0.1)), 8);
  EXPECT_EQ(Read().nodes["it"].position->x, 8);
  EXPECT_EQ(AliveAfter(Edit().UpdateNode("it", {.position = {21, 0, 0}}).Step(0.1)), 8)
      << "over a quarter of the pool";
  EXPECT_EQ(
      AliveAfter(
          Edit().MoveNodes({.ids = {"it"}, .positions = {26, 0, 0}, .in_seconds = 1}).Step(1)),
      18);
  ASSERT_OK(Commit(Edit().StopParticles("it").Step(101)));
  ASSERT_OK(Commit(Edit().MoveParticles("it", {30, 0, 0}).Step(1)));
  EXPECT_EQ(AliveAfter(Edit().StartParticles("it").Step(1)), 0) << "it moved while it was stopped";
}

TEST_F(Emitters, LaunchesTurnWithTheNodeAndInheritItsVelocity) {
  const auto launch = [&](const Emitter& emitter, const Edit& edit = Edit()) {
    Must(Put(Once(emitter)));
    return SpritesAfter(Edit(edit).Step(0.1))[0].velocity;
  };
  EXPECT_NEAR_VECTOR(launch({.speed = 2, .angle = 90}), (-2, 0, 0), 1e-5);
  EXPECT_NEAR_VECTOR(launch({.speed = 2, .angle = 0, .elevation = 30, .velocity_x = 1}),
                     (1, 1, std::sqrt(3)), 1e-5);
  EXPECT_NEAR_VECTOR(launch({.speed = 2, .spread = 0},
                            Edit().UpdateNode("it", {.rotation = glm::dquat(1, 1, 0, 0)})),
                     (0, 0, 2), 1e-5);
  EXPECT_NEAR_VECTOR(
      launch({.inherit_velocity = 0.5},
             Edit().MoveNodes({.ids = {"it"}, .positions = {0, 6, 0}, .in_seconds = 1})),
      (0, 3, 0), 1e-4);
  const Triangles wall{{0, 0, 0, 0, 1, 0, 0, 0, 1}};
  EXPECT_NEAR_VECTOR(
      launch({.emit_zone = EmitZone{.shape = MeshZone{wall}, .radial = true}, .speed = 2}),
      (2, 0, 0), 1e-5);
  const Asset square{Store(SampleGltf().Glb())};
  EXPECT_NEAR_VECTOR(
      launch({.emit_zone = EmitZone{.shape = MeshZone{square, {1, 1, -1}}, .radial = true},
              .speed = 2}),
      (0, 0, -2), 1e-5);
}

TEST_F(Emitters, OrderedEdgesGoRoundOrBackAndForth) {
  const auto places = [&](const EmitZone& zone) {
    Must(Put(Once({.emit_zone = zone}, 6)));
    std::vector<float> xs;
    for (const sim::Sprite& sprite : SpritesAfter(Edit().Step(0.1)))
      xs.push_back(std::round(sprite.position.x * 1000) / 1000);
    return xs;
  };
  const LineZone line{.end = {4, 0, 0}};
  EXPECT_THAT(places({.shape = line, .quantity = 3}), testing::ElementsAre(0, 2, 4, 0, 2, 4));
  EXPECT_THAT(places({.shape = line, .step_rate = 2, .yoyo = true}),
              testing::ElementsAre(0, 2, 4, 2, 0, 2));
  EXPECT_THAT(places({.shape = RingZone{2}, .quantity = 4}),
              testing::ElementsAre(2, 0, -2, 0, 2, 0));
  EXPECT_THAT(
      places({.shape = PathZone{{0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0}, true}, .step_rate = 2}),
      testing::ElementsAre(0, 2, 2, 0, 0, 2));
}

TEST_F(Emitters, DeathZonesAndTheKillHeight) {
  const auto dies_between = [&](Emitter emitter, double first, double last) {
    emitter.velocity_y = -1;
    Must(Put(Once(emitter)));
    return AliveAfter(first) == 1 && AliveAfter(last - first) == 0;
  };
  EXPECT_TRUE(dies_between({.kill_below_y = -2}, 1.95, 2.05));
  EXPECT_TRUE(
      dies_between({.death_zone = DeathZone{SphereZone{1.5}, DeathRule::kOutside}}, 1.45, 1.55));
  EXPECT_TRUE(dies_between({.death_zone = DeathZone{.shape = BoxZone{}, .position = {0, -3, 0}}},
                           2.45, 2.55));
}

TEST_F(Emitters, LocalParticlesGoWithTheEmitterAndWorldOnesStay) {
  ASSERT_OK(Put(Once({.emit_zone = EmitZone{.shape = LineZone{{1, 0, 0}, {2, 0, 0}}, .quantity = 1},
                      .space = ParticleSpace::kLocal})));
  ASSERT_OK(Commit(Edit().Step(0.1)));
  EXPECT_NEAR_VECTOR(SpritesAfter(Edit().UpdateNode(
                         "it", {.position = {0, 0, 5}, .rotation = glm::dquat(1, 0, 0, 1)}))[0]
                         .position,
                     (0, 1, 5), 1e-5);
  ASSERT_OK(Commit(Edit().UpdateNode("it", {.emitter = Emitter{.space = ParticleSpace::kWorld}})));
  EXPECT_NEAR_VECTOR(
      SpritesAfter(Edit().UpdateNode("it", {.position = {2000, 0, 0}}).Step(1))[0].position,
      (0, 1, 5), 1e-3);
}

TEST_F(Emitters, ValuesReachTheSprites) {
  ASSERT_OK(Put(Once({.lifespan = 2,
                      .size = 2,
                      .scale = Eased(1, 3, Ease::kQuadIn),
                      .aspect = 0.5,
                      .alpha = Keyed({0, 1, 0, 0, 0, 1}),
                      .rotate = Stepped(0, 90, 2),
                      .spin = 30,
                      .color = {Rgb(0xff0000), Rgb(0x0000ff), Rgb(0x00ff00)},
                      .frame = Frames{.names = {"dot", "ring"}, .cycle = true}},
                     2)));
  const auto sprites = SpritesAfter(Edit().Step(0.5));
  EXPECT_NEAR(sprites[1].width, 2 * 1.125, 1e-4);
  EXPECT_NEAR(sprites[1].height, 1.125, 1e-4);
  EXPECT_NEAR(sprites[1].alpha, 0.75, 1e-4);
  EXPECT_NEAR(glm::degrees(sprites[1].roll), 105, 1e-2);
  EXPECT_NEAR(sprites[1].color >> 16 & 255, 127.5, 0.5);
  EXPECT_EQ(std::pair(sprites[0].frame, sprites[1].frame), (std::pair<uint16_t, uint16_t>(1, 3)));

  ASSERT_OK(Put(Once(
      {.max = 4000, .size = {1, 3}, .aspect = Pick({1, 1, 5}), .hue = 90, .twinkle = 0.5}, 4000)));
  glm::dvec4 mean(0);
  for (const sim::Sprite& sprite : SpritesAfter(Edit().Step(1))) {
    mean += glm::dvec4(sprite.width, sprite.height > sprite.width, sprite.alpha,
                       std::abs(sprite.hue_shift) / 65536.0) /
            4000.0;
  }
  EXPECT_LT(glm::distance(mean, glm::dvec4(2, 1.0 / 3, 0.75, 0.125)), 0.04);

  ASSERT_OK(Put({.rate = 1, .duration = 4, .lifespan = 100, .velocity_x = Eased(0, 8)}));
  EXPECT_NEAR(SpritesAfter(Edit().Step(3.5))[2].velocity.x, 6, 1e-4)
      << "a setting of birth follows the duration";
}

TEST_F(Emitters, AChangeKeepsTheLivingAndControlsWork) {
  ASSERT_OK(Put({.rate = 10, .lifespan = 100, .speed = 1}));
  const glm::vec3 place = SpritesAfter(Edit().Step(1))[0].position;
  const auto changed = SpritesAfter(Edit().UpdateNode(
      "it", {.emitter = Emitter{.rate = 20, .max = 900, .size = 4, .lit = false}}));
  ASSERT_EQ(changed.size(), 10);
  EXPECT_EQ(changed[0].position, place);
  EXPECT_EQ(changed[0].width, 4);
  EXPECT_EQ(AliveAfter(1), 30);
  EXPECT_EQ(AliveAfter(Edit().StopParticles("it").BurstParticles("it", 5).Step(1)), 35);
  EXPECT_EQ(AliveAfter(Edit().StartParticles("it").Step(1)), 55);
  EXPECT_EQ(AliveAfter(Edit().UpdateNode("it", {.emitter = Emitter{.emitting = false}}).Step(1)),
            55);
  EXPECT_EQ(AliveAfter(Edit().UpdateNode("it", {.emitter = Emitter{.emitting = true}}).Step(1)),
            75);
  EXPECT_EQ(AliveAfter(Edit().ClearParticles("it").Step(1)), 0);
}

TEST_F(Emitters, AQuickenedOneIsNoCoarser) {
  Emitter emitter{.rate = 100, .max = 110, .speed = 5, .spread = 0, .drag = 0.9};
  ASSERT_OK(Put(emitter));
  const std::vector<sim::Sprite> slow = SpritesAfter(Edit().Step(10));
  emitter.time_scale = 100;
  ASSERT_OK(Put(emitter));
  const std::vector<sim::Sprite> quick = SpritesAfter(Edit().Step(0.1));
  ASSERT_EQ(quick.size(), slow.size());
  EXPECT_NEAR_VECTOR(quick[50].position, (slow[50].position), 1e-4);
}

TEST_F(Emitters, ADefaultPoolThatIsTooSmallIsWarnedOf) {
  for (const Emitter& emitter : {Once({}, 5000), Emitter{.rate = 100, .quantity = 50},
                                 Emitter{.rate = 900, .duration = 5}}) {
    EXPECT_THAT(Must(Put(emitter)).warnings(),
                testing::ElementsAre(testing::HasSubstr("500 particles")));
    // A node is not told the same thing twice.
    ASSERT_OK(Commit(Edit().ClearScene().SetScene({.clock = ClockMode::kManual})));
  }
  EXPECT_TRUE(Must(Put({.rate = 900, .duration = 0.5})).warnings().empty());
  ASSERT_OK(Put(Once({.max_alive = 5000}, 5000)));
  EXPECT_EQ(AliveAfter(0.1), 5000);
}

TEST_F(Emitters, AStepAllocatesNothing) {
  ASSERT_OK(Commit(Edit().SetNode("fire", {.effect = PlayEffect{"fire"}})));
  ASSERT_OK(Put({.rate = 900,
                 .max = 1000,
                 .death_zone = DeathZone{SphereZone{0.5}, DeathRule::kOutside},
                 .speed = 1}));
  const auto allocations_of = [&](double seconds) {
    const v1::CommitRequest request = Stamp(Edit().Step(seconds));
    const uint64_t before = allocations;
    subject->Commit(request).IgnoreError();
    return allocations - before;
  };
  for (int i = 0; i < 5; ++i) allocations_of(5);
  const uint64_t of_one = allocations_of(1.0 / 60);
  EXPECT_GT(of_one, 0) << "the commit's own";
  EXPECT_LE(allocations_of(20), of_one + 3)
      << "each of the three clouds of the fire may reach a new size";
}

TEST_F(Emitters, BadOnesAreRefusedNamingTheField) {
  EXPECT_FAILS(Put({.lifespan = -1}), "OUT_OF_RANGE",
               "emitter.lifespan.value is -1; it must be above 0");
  EXPECT_FAILS(Put({.lifespan = {2, 1}}), "OUT_OF_RANGE", "emitter.lifespan.max");
  EXPECT_FAILS(Put({.color = Colors{}}), "INVALID_VALUE", "emitter.color.values has 0 colours");
  EXPECT_FAILS(Put({.size = Amount{}}), "INVALID_VALUE", "emitter.size.values is empty");
  EXPECT_FAILS(Put({.size = Amount{.value = 1, .ease = Ease::kSineIn}}), "INVALID_VALUE",
               "size.ease does not go with value");
  EXPECT_FAILS(Put({.alpha = Amount{.start = 1}}), "INVALID_VALUE", "alpha.end is missing");
  EXPECT_FAILS(Put({.speed = Eased(1, 2)}), "INVALID_VALUE", "speed changes over time");
  EXPECT_FAILS(Put({.frame = "sprak"}), "INVALID_VALUE",
               "frame.names[0] is \"sprak\"; it must be one of soft");
  EXPECT_FAILS(Put({.frame = Frames{.numbers = {4}},
                    .texture = Texture{Asset{Store(FourColorPng())}},
                    .columns = 2,
                    .rows = 2}),
               "OUT_OF_RANGE", "frame.numbers[0]");
  EXPECT_FAILS(Put({.bursts = {{}}}), "INVALID_VALUE", "bursts[0].count");
  EXPECT_FAILS(Put({.bursts = {{.count = 1, .every = 1e-9}}}), "OUT_OF_RANGE", "bursts[0].every");
  EXPECT_FAILS(Put({.forces = {{}}}), "INVALID_VALUE", "forces[0].kind");
  EXPECT_FAILS(Put({.emit_zone = EmitZone{SphereZone{1, 2}}}), "OUT_OF_RANGE",
               "emit_zone.sphere.inner");
  EXPECT_FAILS(Put({.emit_zone = EmitZone{PathZone{{0, 0, 0}}}}), "INVALID_VALUE",
               "emit_zone.path has no length");
  EXPECT_FAILS(Put({.emit_zone = EmitZone{MeshZone{}}}), "INVALID_VALUE",
               "emit_zone.mesh.triangles.positions");
  EXPECT_FAILS(Put({.emit_zone = EmitZone{.shape = BoxZone{}, .quantity = 3}}), "INVALID_VALUE",
               "emit_zone.quantity");
  EXPECT_THAT(Must(Put({.stretch = 1})).warnings(),
              testing::ElementsAre(testing::HasSubstr("stretch")));
}

TEST_F(Emitters, WhatWouldStallTheServerIsRefused) {
  EXPECT_FAILS(Put({.max = 2'000'001}), "LIMIT_EXCEEDED", "max_particles");
  EXPECT_FAILS(Put({.rate = 1000, .max = 100'000, .prewarm = 1e6}), "LIMIT_EXCEEDED",
               "max_particle_work");
  ASSERT_OK(Put({.rate = 1e9, .max = 100'000, .lifespan = 1e-3}));
  EXPECT_FAILS(Commit(Edit().Step(60)), "LIMIT_EXCEEDED", "max_particle_work");
  EXPECT_EQ(subject->position().tick, 0);
  ASSERT_OK(Put({.rate = 400}));
  EXPECT_OK(Commit(Edit().Step(3600)));
  limits.max_emitters = 1;
  EXPECT_FAILS(Commit(Edit().SpawnEffect({"smoke"})), "LIMIT_EXCEEDED", "max_emitters");
  limits.max_particle_textures = 0;
  EXPECT_FAILS(Put({}), "LIMIT_EXCEEDED", "max_particle_textures");
}

}  // namespace

}  // namespace scenecast::test
