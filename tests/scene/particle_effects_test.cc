// Effects, sub-emitters, events and the clock.

#include <cstring>

#include <scenecast/particles.h>

#include "server/scene/queries/particle_queries.h"
#include "tests/support/particle_scene.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

class ParticleEffects : public ParticleSceneTest {
 protected:
  int Emitters() const { return scene::CountParticles(*subject).emitters_size(); }
  // One particle that goes up from a metre along X.
  static Effect Rocket() {
    return {
        .emitters = {Once({.name = "shell", .offset = {1, 0, 0}, .lifespan = 2, .velocity_y = 2})}};
  }
};

TEST_F(ParticleEffects, ASpawnIsPlacedScaledAndAimedAndThenCleansItselfUp) {
  const sim::Sprite sprite = SpritesAfter(Edit()
                                              .SetEffect("rocket", Rocket())
                                              .SpawnEffect({.effect = "rocket",
                                                            .position = {0, 0, 5},
                                                            .aim = {-1, 0, 0},
                                                            .scale = 3,
                                                            .time_scale = 0.5})
                                              .Step(1))[0];
  EXPECT_NEAR_VECTOR(sprite.position, (-3, 3, 5), 1e-4);
  EXPECT_EQ(sprite.width, 3);
  EXPECT_EQ(AliveAfter(2.9), 1);
  EXPECT_EQ(AliveAfter(0.2), 0);
  EXPECT_EQ(Emitters(), 0);
  EXPECT_TRUE(Read().nodes.empty());
  EXPECT_EQ(Read().effects["rocket"], Rocket());
}

TEST_F(ParticleEffects, ASpawnFollowsItsNodeAndGoesWithIt) {
  ASSERT_OK(Commit(Edit()
                       .SetEffect("halo", {.emitters = {Once({.space = ParticleSpace::kLocal})}})
                       .SetNode("ship", {})
                       .SetNode("mast", {.parent = "ship"})
                       .SpawnEffect({.effect = "halo", .position = {0, 1, 0}, .follow = "mast"})));
  EXPECT_NEAR_VECTOR(
      SpritesAfter(
          Edit().MoveNodes({.ids = {"ship"}, .positions = {8, 0, 0}, .in_seconds = 2}).Step(1))[0]
          .position,
      (4, 1, 0), 1e-5);
  EXPECT_EQ(AliveAfter(Edit().DeleteSubtree("ship")), 0);
}

TEST_F(ParticleEffects, ControlsReachASpawnByItsIdAndItsEmittersByName) {
  const Effect pair{.duration = 10,
                    .emitters = {{.name = "a", .rate = 1, .lifespan = 100},
                                 {.name = "b", .rate = 10, .lifespan = 100}}};
  EXPECT_EQ(AliveAfter(Edit().SetEffect("pair", pair).SpawnEffect({"pair", "mine"}).Step(1)), 11);
  EXPECT_EQ(AliveAfter(Edit().StopParticles("mine", "b").Step(1)), 12);
  EXPECT_EQ(SpritesAfter(Edit().MoveParticles("mine", {7, 0, 0}).BurstParticles("mine", 1, "b"))
                .back()
                .position.x,
            7);
  EXPECT_EQ(AliveAfter(20), 21) << "the effect's duration";
  EXPECT_FAILS(Commit(Edit().SpawnEffect({"pair", "mine"})), "ALREADY_EXISTS", "mine");
  EXPECT_FAILS(Commit(Edit().StopParticles("mine", "c")), "INVALID_VALUE", "emitter is \"c\"");
  EXPECT_FAILS(Commit(Edit().KillEffect("mine").BurstParticles("mine", 1)), "EFFECT_NOT_FOUND",
               "operations[1]");
  EXPECT_EQ(Alive(), 21) << "a failed commit kills nothing";
  EXPECT_EQ(
      AliveAfter(Edit().KillEffect("mine").SpawnEffect({"pair", "mine"}).BurstParticles("mine", 2)),
      4);
  EXPECT_EQ(AliveAfter(Edit().ClearScene()), 0);
  EXPECT_THAT(Must(Commit(Edit().KillEffect("mine"))).warnings(),
              ElementsAre(testing::HasSubstr("may have finished")));
}

TEST_F(ParticleEffects, ANodeKeepsItsParticlesWhenItsEffectIsRedefined) {
  Effect effect{.emitters = {{.name = "a", .rate = 10, .lifespan = 100}}};
  EXPECT_EQ(
      AliveAfter(
          Edit().SetEffect("mine", effect).SetNode("it", {.effect = PlayEffect{"mine"}}).Step(1)),
      10);
  effect.emitters[0].size = 5;
  effect.emitters.insert(effect.emitters.begin(),
                         {.name = "b", .rate = 1, .prewarm = 2, .lifespan = 100});
  const auto sprites = SpritesAfter(Edit().SetEffect("mine", effect));
  EXPECT_EQ(sprites.size(), 12);
  EXPECT_EQ(sprites.back().width, 5);
  EXPECT_FAILS(Commit(Edit().DeleteEffect("mine")), "IN_USE", "node \"it\"");
  EXPECT_FAILS(Commit(Edit().KillEffect("it")), "INVALID_VALUE", "delete the node");
  EXPECT_EQ(AliveAfter(Edit().DeleteEffect("mine").UpdateNode("it", {}, {"effect"})), 0);
}

TEST_F(ParticleEffects, SubEmittersPlayAtBirthsAndDeathsUpToACap) {
  ASSERT_OK(Commit(Edit().SetEffect("mark", {.emitters = {Once({})}})));
  ASSERT_OK(Put(Once({.kill_below_y = -1,
                      .velocity_x = 1,
                      .velocity_y = -50,
                      .on_death = SubEmitter{.effect = "mark", .scale = 2}})));
  const sim::Sprite splash = SpritesAfter(Edit().Step(1)).at(0);
  EXPECT_NEAR_VECTOR(splash.position, (0.02, -1, 0), 1e-4) << "where it crossed the floor";
  EXPECT_EQ(splash.width, 2);
  ASSERT_OK(Put(
      Once({.velocity_x = 3, .on_birth = SubEmitter{.effect = "mark", .inherit_velocity = true}})));
  EXPECT_EQ(SpritesAfter(Edit().Step(1)).at(1).velocity.x, 3);
  ASSERT_OK(Put(Once({.on_birth = SubEmitter{.effect = "mark", .chance = 0.25}}, 400)));
  EXPECT_NEAR(AliveAfter(1), 500, 35);
  ASSERT_OK(Put(Once({.on_birth = SubEmitter{"mark"}}, 400)));
  EXPECT_EQ(AliveAfter(1), 400 + limits.max_sub_emitters);
}

TEST_F(ParticleEffects, UnknownAndEndlessEffectsAreRefused) {
  const auto leading_to = [](const char* next) {
    return Effect{.emitters = {{.on_death = SubEmitter{next}}}};
  };
  EXPECT_FAILS(Commit(Edit().SpawnEffect({"frie"})), "EFFECT_NOT_FOUND", "did you mean \"fire\"");
  EXPECT_FAILS(Commit(Edit().SetNode("it", {.effect = PlayEffect{"none"}})), "EFFECT_NOT_FOUND",
               "node.effect.name");
  EXPECT_FAILS(Put({.on_birth = SubEmitter{"none"}}), "EFFECT_NOT_FOUND",
               "node.emitter.on_birth.effect");
  EXPECT_FAILS(Commit(Edit().SetEffect("a", leading_to("a"))), "EFFECT_CYCLE",
               "effects[\"a\"].emitters[0].on_death.effect");
  ASSERT_OK(Commit(Edit().SetEffect("a", leading_to("explosion")).SetEffect("b", leading_to("a"))));
  EXPECT_FAILS(Commit(Edit().SetEffect("explosion", leading_to("b"))), "EFFECT_CYCLE", "for ever");
  EXPECT_FAILS(Put({.on_death = SubEmitter{"smoke"}}), "INVALID_VALUE",
               "on_death.effect is \"smoke\", which emits for ever");
  EXPECT_THAT(Must(Commit(Edit().SpawnEffect({"smoke"}))).warnings(),
              testing::ElementsAre(testing::HasSubstr("no id")));
  EXPECT_FAILS(Commit(Edit().DeleteEffect("a")), "EFFECT_NOT_FOUND", "effects[\"b\"]");
  EXPECT_FAILS(Commit(Edit().SetEffect("c", {})), "INVALID_VALUE", "emitters has 0");
  EXPECT_FAILS(Commit(Edit().SetEffect("c", {.emitters = {{}, {}}})), "INVALID_VALUE",
               "emitters[1].name");
}

TEST_F(ParticleEffects, TheSameStepsGiveTheSameParticlesHoweverTheyAreGrouped) {
  Edit build;
  build.ClearScene().SetScene({.clock = ClockMode::kManual}).SetNode("ship", {});
  for (const auto& preset : scene::Presets())
    build.SetNode(preset.first, {.parent = "ship", .effect = PlayEffect{preset.first}});
  build
      .SetNode("it", {.parent = "ship",
                      .emitter = Emitter{.rate = 3,
                                         .lifespan = {0.2, 1},
                                         .speed = 3,
                                         .on_death = SubEmitter{"explosion"}}})
      .SpawnEffect({"sparks"})
      .MoveNodes({.ids = {"ship"}, .positions = {9, 0, 3}, .in_seconds = 2});
  const auto bytes_after = [&](int steps, const Edit& between = Edit()) {
    Must(Commit(build));
    for (int i = 0; i < steps; ++i) SpritesAfter(Edit(between).Step(3.0 / steps));
    const std::vector<sim::Sprite> sprites = SpritesOf(*subject);
    return std::string(reinterpret_cast<const char*>(sprites.data()),
                       sprites.size() * sizeof(sim::Sprite));
  };
  const std::string at_once = bytes_after(1);
  EXPECT_GT(at_once.size(), 10'000 * sizeof(sim::Sprite));
  EXPECT_TRUE(bytes_after(7) == at_once);
  EXPECT_TRUE(
      bytes_after(45, Edit().SetNode("other", {}).SetScene({.environment = Environment{}})) ==
      at_once);
  build.UpdateNode("fire", {.effect = PlayEffect{.seed = 1}});
  EXPECT_FALSE(bytes_after(1) == at_once);
}

TEST_F(ParticleEffects, AWatchGetsBirthsAndDeathsUpToItsBound) {
  limits.max_waiting_events = 10;
  const auto all = Must(scene::WatchParticles(*subject, {}));
  const auto deaths = Must(scene::WatchParticles(
      *subject, Converted<v1::ParticleFilter>(ParticleFilter{.births = false})));
  const auto others = Must(scene::WatchParticles(
      *subject, Converted<v1::ParticleFilter>(ParticleFilter{.ids = {"other"}})));
  ASSERT_OK(Put(
      {.name = "dust", .bursts = {{.at = 0.5, .count = 1}}, .lifespan = 0.99, .velocity_x = 2}));
  ASSERT_OK(Commit(Edit().Step(2)));
  const auto events = Converted<ParticleEvents>(all->Take()).events;
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(std::tuple(events[0].fate, events[0].id, events[0].emitter, events[0].tick),
            std::tuple(ParticleFate::kBorn, "it", "dust", 31));
  EXPECT_EQ(std::tuple(events[1].fate, events[1].tick), std::tuple(ParticleFate::kDied, 90));
  EXPECT_NEAR(events[1].position->x, 2, 1e-4);
  EXPECT_EQ(deaths->Take().events_size(), 1);

  for (int i = 0; i < 2; ++i) ASSERT_OK(Commit(Edit().BurstParticles("it", 12)));
  const v1::ParticleEvents full = all->Take();
  EXPECT_EQ(std::pair(full.events_size(), full.dropped()), (std::pair<int, uint64_t>(10, 14)));
  EXPECT_FALSE(all->Wait(Seconds(0)));
  EXPECT_FALSE(others->Wait(Seconds(0)));
  limits.max_particle_watches = 3;
  EXPECT_FAILS(scene::WatchParticles(*subject, {}), "LIMIT_EXCEEDED", "max_particle_watches");
}

TEST_F(ParticleEffects, ARealtimeClockPausesUnobservedAndShowsOnlySimulatedTicks) {
  ASSERT_OK(Commit(Edit().SetScene({.clock = ClockMode::kRealtime})));
  ASSERT_OK(Put({.rate = 60, .lifespan = 100}));
  Wait(5);
  EXPECT_FALSE(subject->Simulate());
  int notices = 0;
  scene::Subscription view = subject->Observe([&](const auto&) { ++notices; });
  Wait(1);
  EXPECT_EQ(subject->position().tick, 0);
  EXPECT_NEAR(subject->Simulate().value(), 1.0 / 60, 1e-6);
  EXPECT_EQ(std::tuple(subject->position().tick, Alive(), notices), std::tuple(60, 60, 1));
  Wait(1);
  view = nullptr;
  Wait(1);
  EXPECT_EQ(AliveAfter(Edit().SetScene({.clock = ClockMode::kManual}).Step(0.5)), 90);
  EXPECT_EQ(subject->position().tick, 90);
}

TEST(SceneClock, UnderLoadItSlowsAndSkipsNothing) {
  const Instant start = SteadyNow();
  scene::SceneClock clock;
  clock.SetRunning(true, start);
  clock.SetHeld(true, start);
  EXPECT_EQ(clock.Owed(After(start, 1)), 60);
  clock.Pay(4, 56);
  EXPECT_EQ(clock.TickAt(After(start, 1.5)), 4);
  EXPECT_EQ(clock.Owed(After(start, 1.5)), 30);
  clock.Pay(30, 0);
  clock.SetHeld(false, After(start, 1.5));
  EXPECT_EQ(clock.TickAt(After(start, 2)), 64);
}

}  // namespace

}  // namespace scenecast::test
