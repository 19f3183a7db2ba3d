// Particles against colliders, and those that are born on a surface.

#include "tests/support/particle_scene.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class ParticleCollisions : public ParticleSceneTest {
 protected:
  static constexpr CollisionResponse kBounce = CollisionResponse::kBounce;

  void Floor(const Collider& collider = {HalfSpace{}}) {
    Must(Commit(
        Edit().SetNode("floor", {.position = {0, -5, 0}, .collider = collider}, {"collider"})));
  }
  // One particle, which takes a second to fall to the floor.
  static Emitter Dropped(const ParticleCollision& collision) {
    return Once({.collision = collision, .gravity = {0, -10, 0}});
  }
  glm::vec3 PlaceAfter(double seconds) { return SpritesAfter(Edit().Step(seconds)).at(0).position; }
};

TEST_F(ParticleCollisions, ABounceReachesTheSquareOfItsBouncinessAndEndsAtRest) {
  Floor();
  for (const float bounciness : {0.3F, 0.6F, 1.0F}) {
    ASSERT_OK(Put(Dropped({kBounce, bounciness})));
    ASSERT_OK(Commit(Edit().Step(1.05)));
    float highest = -5;
    for (int tick = 0; tick < 70; ++tick) highest = std::max(highest, PlaceAfter(1.0 / 60).y);
    EXPECT_NEAR(highest + 5, 5 * bounciness * bounciness, 0.1 * bounciness) << bounciness;
  }
  ASSERT_OK(Put(Dropped({.response = kBounce, .radius = 0.25})));
  EXPECT_NEAR_VECTOR(PlaceAfter(10), (0, -4.75, 0), 0.005);
  EXPECT_LT(SpritesAfter(Edit().DeleteNode("floor").Step(1)).at(0).position.y, -9);
}

TEST_F(ParticleCollisions, FrictionStopsASlideAtItsDistance) {
  Floor();
  Emitter puck = Dropped({kBounce, 0, 0.5});
  puck.offset = {0, -4.99, 0};
  puck.velocity_x = 10;
  ASSERT_OK(Put(puck));
  EXPECT_NEAR(PlaceAfter(5).x, 10 * 10 / (2 * 0.5 * 10), 0.2);
}

TEST_F(ParticleCollisions, NoSpeedTakesOneThroughAThinColliderOfAnyShape) {
  const std::vector<float> sheet = {-1, 0, -1, 1, 0, -1, 0, 0, 1};
  std::vector<float> hull = sheet;
  hull.insert(hull.end(), {0, -0.001, 0});
  const std::pair<Collider, float> tops[] = {
      {{HalfSpace{}}, 0},  {{Box{{1, 0.001, 1}}}, 0},      {{Sphere{0.01}}, 0.01},
      {{Convex{hull}}, 0}, {{Shell{sheet, {0, 1, 2}}}, 0}, {{Capsule{0.25, 1}}, 0.75}};
  for (const auto& [collider, top] : tops) {
    Floor(collider);
    for (const float speed : {7.0F, 900.0F, 1e5F}) {
      ASSERT_OK(Put(
          Once({.collision = ParticleCollision{CollisionResponse::kStick}, .velocity_y = -speed})));
      EXPECT_NEAR(PlaceAfter(1).y, top - 5, 0.01) << collider.shape.index() << " at " << speed;
    }
  }
}

TEST_F(ParticleCollisions, NoneLeavesAClosedRoomWhoseWallsMeetInCorners) {
  Edit room;
  for (int wall = 0; wall < 6; ++wall) {
    glm::dvec3 place(0);
    glm::dvec3 size(2);
    place[wall / 2] = wall % 2 * 2 - 1;
    size[wall / 2] = 0.002;
    room.SetNode(std::to_string(wall), {.position = place, .collider = Collider{Box{size}}});
  }
  ASSERT_OK(Commit(room));
  ASSERT_OK(Put(Once({.max = 2000,
                      .collision = ParticleCollision{kBounce, 0.9},
                      .speed = 150,
                      .spread = 360,
                      .gravity = {0, -10, 0}},
                     2000)));
  const std::vector<sim::Sprite> sprites = SpritesAfter(Edit().Step(5));
  ASSERT_EQ(sprites.size(), 2000);
  for (const sim::Sprite& sprite : sprites)
    ASSERT_TRUE(glm::all(glm::lessThan(glm::abs(sprite.position), glm::vec3(1))));
}

TEST_F(ParticleCollisions, AMovingColliderCarriesWhatSticksAndHitsWhatIsInItsWay) {
  Floor({Box{{2, 0.01, 2}}});
  Emitter snow = Dropped({CollisionResponse::kStick});
  snow.offset = {0.5, 0, 0};
  ASSERT_OK(Put(snow));
  ASSERT_OK(Commit(Edit().Step(2)));
  const Node moved{.position = {3, -5, 0}, .rotation = glm::angleAxis(M_PI, glm::dvec3(0, 1, 0))};
  EXPECT_NEAR_VECTOR(SpritesAfter(Edit().UpdateNode("floor", moved).Step(0.1)).at(0).position,
                     (2.5, -5, 0), 0.02);
  EXPECT_NEAR_VECTOR(
      SpritesAfter(Edit().UpdateNode("floor", {.scale = {2, 100, 2}}).Step(1)).at(0).position,
      (2, -4.5, 0), 0.03);
  ASSERT_OK(Put(Once({.offset = {3, 0, 0}, .collision = ParticleCollision{}})));
  EXPECT_EQ(AliveAfter(Edit()
                           .MoveNodes({.ids = {"floor"}, .positions = {3, 9, 0}, .in_seconds = 0.1})
                           .Step(0.2)),
            0);
}

TEST_F(ParticleCollisions, TriggersAndOtherLayersAreNotHit) {
  Floor({.shape = Box{}, .trigger = true});
  ASSERT_OK(Put(Dropped({})));
  EXPECT_EQ(AliveAfter(2), 1);
  Floor();
  for (const uint32_t mask : {2, 3}) {
    ASSERT_OK(Put(Dropped({.layer_mask = mask})));
    EXPECT_EQ(AliveAfter(2), mask == 2 ? 1 : 0);
  }
}

TEST_F(ParticleCollisions, AnImpactGivesAnEventAndPlaysItsEffectAlongTheNormal) {
  const auto watch = Must(scene::WatchParticles(
      *subject, Converted<v1::ParticleFilter>(ParticleFilter{.births = false})));
  ASSERT_OK(
      Commit(Edit()
                 .SetEffect("splash", {.emitters = {Once({.offset = {0, 1, 0}})}})
                 .SetNode("wall", {.position = {4, 0, 0}, .collider = Collider{Box{{2, 9, 9}}}})));
  ASSERT_OK(Put(Once(
      {.collision = ParticleCollision{}, .velocity_x = 7, .on_collision = SubEmitter{"splash"}})));
  const std::vector<sim::Sprite> left = SpritesAfter(Edit().Step(1));
  ASSERT_EQ(left.size(), 1);
  EXPECT_NEAR_VECTOR(left[0].position, (2, 0, 0), 0.005);
  const auto events = Converted<ParticleEvents>(watch->Take()).events;
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(std::tuple(events[0].fate, events[0].collider, events[0].tick, events[1].fate),
            std::tuple(ParticleFate::kCollided, "wall", 26, ParticleFate::kDied));
  EXPECT_NEAR_VECTOR(*events[0].position, (3, 0, 0), 0.005);
  EXPECT_NEAR_VECTOR(*events[0].normal, (-1, 0, 0), 1e-5);
  EXPECT_NEAR_VECTOR(*events[0].velocity, (7, 0, 0), 1e-5);
}

TEST_F(ParticleCollisions, SubEffectsOverTheCapAreCountedAndWarnedOf) {
  limits.max_sub_emitters = 4;
  Floor();
  Emitter rain = Once(Dropped({}), 10);
  rain.on_collision = SubEmitter{"splash"};
  ASSERT_OK(Commit(Edit().SetEffect("splash", {.emitters = {Once({})}})));
  ASSERT_OK(Put(rain));
  EXPECT_THAT(Must(Commit(Edit().Step(2))).DebugString(), testing::HasSubstr("max_sub_emitters"));
  EXPECT_EQ(std::pair(Alive(), scene::CountParticles(*subject).skipped_sub_effects()),
            (std::pair<uint64_t, uint64_t>(4, 6)));
}

TEST_F(ParticleCollisions, WhatCannotWorkOrIsOverALimitIsRefused) {
  EXPECT_FAILS(Put({.on_collision = SubEmitter{"sparks"}}), "INVALID_VALUE", "collision");
  EXPECT_FAILS(Put({.collision = ParticleCollision{kBounce}, .space = ParticleSpace::kLocal}),
               "INVALID_VALUE", "local");
  EXPECT_FAILS(Put({.lit = false, .volume = ParticleVolume{}}), "INVALID_VALUE", "lit");
  limits.max_lighting_emitters = 0;
  EXPECT_FAILS(Put({.light = ParticleLight{}}), "LIMIT_EXCEEDED", "max_lighting_emitters");
  Floor();
  limits.max_particle_work = 150'000;
  ASSERT_OK(Put(Once({.max = 1000}, 1000)));
  EXPECT_OK(Commit(Edit().Step(1)));
  ASSERT_OK(Put(Once({.max = 1000, .collision = ParticleCollision{}}, 1000)));
  EXPECT_FAILS(Commit(Edit().Step(1)), "LIMIT_EXCEEDED", "max_particle_work");
}

TEST_F(ParticleCollisions, ACommitWhoseTestsOfTrianglesPassTheLimitIsUndone) {
  limits.max_particle_work = 2'000'000;
  ASSERT_OK(Commit(Edit().SetNode(
      "ball", {.position = {0, -4, 0}, .mesh = Mesh{Sphere{1}}, .collider = Collider{Shell{}}})));
  ASSERT_OK(Put(Once(Dropped({.response = kBounce, .radius = 2}), 100)));
  const glm::vec3 before = PlaceAfter(0.1);
  EXPECT_FAILS(Commit(Edit().SetNode("note", {}).Step(2)), "LIMIT_EXCEEDED", "of collisions");
  EXPECT_EQ(std::pair(subject->position().tick, Read().nodes.contains("note")),
            (std::pair<uint64_t, bool>(6, false)));
  EXPECT_EQ(SpritesOf(*subject).at(0).position, before);
  EXPECT_NEAR(PlaceAfter(0.1).y, -0.2, 1e-3);
}

TEST_F(ParticleCollisions, TheyAreBornOnAModelAsItIsPosed) {
  ASSERT_OK(Commit(Edit()
                       .SetNode("it", {.position = {0, 0, 7},
                                       .model = Model{Asset{Store(RiggedGltf().Glb())}},
                                       .emitter = Emitter{.max = 400,
                                                          .lifespan = 9,
                                                          .emit_zone = EmitZone{SurfaceZone{}}}})
                       .Play("it", "slide")
                       .Step(0.5)));
  // The square's top is a metre along X by now.
  glm::vec3 mean(0);
  for (const sim::Sprite& sprite : SpritesAfter(Edit().BurstParticles("it", 400))) {
    ASSERT_LE(std::abs(sprite.position.x - (sprite.position.y + 1) / 2), 1.001);
    mean += sprite.position / 400.0F;
  }
  EXPECT_NEAR_VECTOR(mean, (0.5, 0, 7), 0.1);
}

TEST_F(ParticleCollisions, WhereZIsUpThePresetsRiseAndFallAlongIt) {
  ASSERT_OK(Commit(Edit().SetScene({.up = UpAxis::kZ})));
  glm::vec3 sum(0);
  for (const sim::Sprite& sprite :
       SpritesAfter(Edit().SetNode("it", {.effect = PlayEffect{"smoke"}}).Step(2)))
    sum += sprite.position;
  EXPECT_GT(glm::normalize(sum).z, 0.9);
}

}  // namespace
}  // namespace scenecast::test
