// Particles that are shaded as a volume, and those that give light.

#include "tests/support/optics.h"

namespace scenecast::test {
namespace {

class Smoke : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Apply(R"({"clock": "manual", "environment": {"ambient": {"intensity": 0}},
      "materials": {"matte": {"roughness": 1}},
      "nodes": {"floor": {"position": [0, -3, 0], "mesh": {"plane": {"size": [40, 40]}, "material": "matte"}},
                "sun": {"lookAt": [0, -1, 0], "light": {"type": "directional", "intensity": 2, "castShadows": true}}}})");
  }

  Sight Cloud(const std::string& settings) const {
    return SeeWith(
        R"({"nodes": {"cloud": {"emitter": {"bursts": [{"count": 300}], "lifespan": 9, "prewarm": 0.1,
        "emitZone": {"sphere": {"radius": 1.2}}, "size": 0.8, "alpha": 0.4, )" +
        settings + "}}}}");
  }
};

TEST_F(Smoke, ItShadesItselfAndTheFloorAndTakesARoofsShadow) {
  const Sight flat = Cloud(R"("lit": true)");
  const Sight deep = Cloud(R"("volume": {})");
  EXPECT_EQ(flat.LightAt({0, -3, 0}), flat.LightAt({0, -3, -4}));
  EXPECT_LT(deep.LightAt({0, -3, 0}).g, flat.LightAt({0, -3, 0}).g / 4);
  EXPECT_EQ(deep.LightAt({4, -3, 0}), flat.LightAt({4, -3, 0}));
  EXPECT_LT(deep.LightAt({0, -0.9, 0}).g, deep.LightAt({0, 0.9, 0}).g / 1.5);
  const Sight roofed = OnEvent(
      Edit().SetNode("roof", {.position = {0, 3, 0}, .mesh = Mesh{Box{{5, 0.1, 5}}, "matte"}}));
  EXPECT_LT(roofed.LightAt({0, 0.9, 0}).g, deep.LightAt({0, 0.9, 0}).g / 10);
}

TEST_F(Smoke, TwiceTheDensitySquaresTheLightThatGetsThrough) {
  const double open = OnEvent().LightAt({0, -3, 0}).g;
  const double once = Cloud(R"("volume": {"density": 0.05})").LightAt({0, -3, 0}).g / open;
  EXPECT_NEAR(once, 0.55, 0.35);
  EXPECT_NEAR(Cloud(R"("volume": {"density": 0.1})").LightAt({0, -3, 0}).g / open, once * once,
              0.03);
}

TEST_F(Smoke, AnEmitterLightsAsALampOfAllItsParticlesWould) {
  const Sight lamp = SeeWith(R"({"nodes": {"sun": {"light": {"intensity": 0}},
      "lamp": {"position": [1, -1, 0], "light": {"color": "orange", "intensity": 5}}}})");
  Commit(Edit().DeleteNode("lamp"));
  const Sight embers = SeeWith(R"({"nodes": {"embers": {"position": [1, -1, 0], "emitter":
      {"bursts": [{"count": 20}], "prewarm": 0.1, "size": 0.1,
       "alpha": 0.5, "color": "orange", "light": {"intensity": 0.5}}}}})");
  for (const glm::dvec3 point : {glm::dvec3(1, -3, 0), {-1, -3, 1}}) {
    EXPECT_GT(lamp.LightAt(point).r, 0.05);
    EXPECT_LT(glm::distance(embers.LightAt(point), lamp.LightAt(point)), 0.01);
  }
  EXPECT_TRUE(OnEvent(Edit().Step(5)).ShowsAt({1, -3, 0}, 0));
}

}  // namespace
}  // namespace scenecast::test
