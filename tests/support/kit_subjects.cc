// Tests such as a user of the kit would write. integration/kit_test.cc runs them, and looks at what
// they print and leave behind.

#include <fstream>

#include <scenecast/testing.h>

namespace scenecast::test {
namespace {

using Subject = SceneTest;

Edit Crate(uint32_t color) {
  return Edit().SetNode("crate", {.tint = Rgb(color), .mesh = Mesh{Box{}}});
}

TEST_F(Subject, Golden) {
  Commit(Crate(std::stoul(std::getenv("COLOR"), nullptr, 16)));
  EXPECT_THAT(Capture({64, 64}), MatchesGolden("goldens/crate.png"));
}

TEST_F(Subject, KillsItsServer) {
  server.Signal(SIGKILL);
  Commit(Crate(0));
}

TEST_F(Subject, RunsAfterThat) {
  EXPECT_EQ(Must(scene.Read()).scene, (Scene{.clock = ClockMode::kManual}));
}

class Abandons : public SceneTest {
 protected:
  Abandons() : SceneTest({.expire_after_seconds = 2}) {}
};

TEST_F(Abandons, ItsScene) {
  std::ofstream("address") << server.address();
  server.Freeze();
  std::raise(SIGKILL);
}

class NeedsFlags : public SceneTest {
 protected:
  NeedsFlags() : SceneTest({.own_server = TestServerOptions{{"--max-nodes", "7"}}}) {}
};

TEST_F(NeedsFlags, AndGetsThem) { EXPECT_EQ(client.info().limits.at("max_nodes"), 7); }

class Many : public SceneTest, public testing::WithParamInterface<int> {};

// Each has its own size, material, light, fog and particles, under the same IDs.
TEST_P(Many, Pictures) {
  const int n = GetParam();
  Edit edit = Crate(0xffffff - n * 0x0305);
  edit.SetMaterial("m", {.base_color = Rgb(n * 0x00d0b1), .roughness = n % 10 / 10.0})
      .SetNode("ball", {.position = {1, n % 3, 0}, .mesh = Mesh{Sphere{}, "m"}})
      .SetNode("sun",
               {.look_at = {n % 5 - 2, -2, -1},
                .light = Light{.type = LightType::kDirectional, .cast_shadows = n % 2 == 0}});
  if (n % 3 == 0) edit.SetScene({.environment = Environment{.fog = Fog{.near = 1, .far = 9}}});
  if (n % 4 == 0) edit.SetNode("fire", {.position = {-1, 0, 0}, .effect = PlayEffect{"fire"}});
  Commit(edit);
  Step(n / 300.0);
  const Picture picture = Capture({static_cast<uint32_t>(40 + n % 7), 40});
  EXPECT_THAT(picture, ShowsNode("ball"));
  EXPECT_THAT(picture, MatchesGolden("goldens/" + std::to_string(n) + ".png", {0, 0, 0}));
}

INSTANTIATE_TEST_SUITE_P(Of, Many, testing::Range(0, 300));

}  // namespace

}  // namespace scenecast::test
