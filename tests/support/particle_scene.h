// A local scene on a manual clock, whose particles a test can read.
#pragma once

#include "conversions.h"
#include "server/scene/queries/particle_queries.h"
#include "server/sim/sprites.h"
#include "tests/support/local_scene.h"

namespace scenecast::test {

class ParticleSceneTest : public LocalSceneTest {
 protected:
  void SetUp() override { ASSERT_OK(Commit(Edit().SetScene({.clock = ClockMode::kManual}))); }

  // Makes the node "it" afresh, at the origin.
  scene::Answer Put(const Emitter& emitter) {
    return Commit(Edit().SetNode("it", {}).DeleteNode("it").SetNode("it", {.emitter = emitter}));
  }
  uint64_t Alive() const { return scene::CountParticles(*subject).alive(); }
  uint64_t AliveAfter(const Edit& edit) {
    Must(Commit(edit));
    return Alive();
  }
  uint64_t AliveAfter(double seconds) { return AliveAfter(Edit().Step(seconds)); }

  // Of all the emitters, with their positions in the world.
  static std::vector<sim::Sprite> SpritesOf(scene::Scene& scene) {
    std::vector<sim::Sprite> sprites;
    const scene::Delta delta = scene.Follow()();
    for (const scene::EmitterView& emitter :
         delta.particles != nullptr ? *delta.particles : scene::ParticleView()) {
      for (sim::Sprite sprite :
           emitter.cloud != nullptr ? emitter.cloud->sprites : std::vector<sim::Sprite>()) {
        sprite.position += emitter.origin;
        sprites.push_back(sprite);
      }
    }
    return sprites;
  }
  std::vector<sim::Sprite> SpritesAfter(const Edit& edit) {
    Must(Commit(edit));
    return SpritesOf(*subject);
  }

  // `count` particles at once, which live long unless it says otherwise.
  static Emitter Once(Emitter emitter, double count = 1) {
    emitter.bursts = {{.count = count}};
    if (!emitter.lifespan) emitter.lifespan = 100;
    return emitter;
  }
};

#define EXPECT_NEAR_VECTOR(found, wanted, margin)                        \
  EXPECT_LT(glm::distance(glm::dvec3(found), glm::dvec3 wanted), margin) \
      << (found).x << ", " << (found).y << ", " << (found).z

}  // namespace scenecast::test
