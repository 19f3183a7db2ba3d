// Solids in pictures, sections, colliders and exports.

#include <csignal>
#include <future>

#include "tests/support/child_processes.h"
#include "tests/support/eventually.h"
#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

// A slab whose front is at z = 1, with a hole along Z around (1, 0).
constexpr char kDrilledSlab[] = R"({"nodes": {"slab": {"collider": {"mesh": {}},
  "mesh": {"material": "green", "solid": {"subtract": [
    {"box": {"size": [6, 4, 2]}, "position": [0, 0, 0]},
    {"cylinder": {"radius": 1, "height": 2}, "position": [1, 0, 0], "rotation": [1, 0, 0, 1]}]}}}}})";

using SolidPictures = SightTest;

TEST_F(SolidPictures, AHoleShowsInPicturesSectionsAndRays) {
  const Sight sight = SeeWith(kDrilledSlab);
  EXPECT_TRUE(sight.ShowsAt({-1, 0, 1}, 0x00ff00));
  EXPECT_EQ(sight.NodeAt({-1, 0, 1}), "slab");
  EXPECT_EQ(sight.NodeAt({1, 0, 0}), "");
  const Section half{glm::dvec3(0), glm::dvec3(0, 0, 1), Rgb(0xff0000)};
  const Sight cut = OnEvent(Edit(), {.width = 100, .height = 100, .sections = {half}});
  EXPECT_TRUE(cut.ShowsAt({-1, 0, 0}, 0xff0000, 30));
  EXPECT_TRUE(cut.ShowsAt({1, 0, 0}, 0));
  const std::vector<RayCast> rays = {{.origin = {1, 0, 0.1}, .direction = {-1, 0, 0}}};
  EXPECT_NEAR(Must(scene.CastRays(rays)).hits.at(0).distance, 1, 1e-3);
}

TEST_F(SolidPictures, AnEmptySolidDrawsNothing) {
  Apply(kDrilledSlab);
  Commit(Edit().UpdateNode("slab", {}, {"collider"}));
  const Sight sight = SeeWith(R"({"nodes": {"slab": {"groundShadow": {}, "mesh": {"solid":
    {"subtract": [{"box": {}}, {"box": {}}]}}}}})");
  EXPECT_EQ(std::ranges::count(sight.still.ids, 0), 100 * 100);
}

TEST(SolidConversions, AStoredSolidAndItsExportOpenWithNoConverter) {
  const Scratch folder;
  const auto open = [](const TestServer& server) {
    return Must(Must(Client::Connect({.address = server.address()})).OpenScene("a"));
  };
  const auto picture = [](const RemoteScene& scene) {
    return Must(DecodeStill(Must(scene.Render({.shot = {64, 36}})))).rgba;
  };
  const SceneFile file =
      Must(SceneFile::Load(SourcePath("client-sdk/examples/scenes/solids.json")));
  TestServer first = Must(StartProcess({"--data-dir", folder.path() / "data"}));
  ASSERT_OK(open(first).Apply(file));
  const auto before = picture(open(first));
  ASSERT_OK(open(first).Export(folder.path() / "a.scenecast"));
  first.Stop(SIGKILL);

  // With that limit, a converter would refuse any solid.
  const TestServer second =
      Must(StartProcess({"--data-dir", folder.path() / "data", "--max-solid-triangles", "1"}));
  EXPECT_EQ(picture(open(second)), before);
  const TestServer third = Must(StartProcess({"--max-solid-triangles", "1"}));
  EXPECT_FAILS(open(third).Apply(file), "LIMIT_EXCEEDED", "max_solid_triangles");
  ASSERT_OK(open(third).Import(folder.path() / "a.scenecast"));
  EXPECT_EQ(picture(open(third)), before);
}

TEST(SolidConversions, OtherCommitsGoOnMeanwhileAndACrashFailsOnlyItsOwn) {
  const TestServer server = Must(StartProcess());
  const auto open = [&] {
    return Must(Must(Client::Connect({.address = server.address()})).OpenScene("a"));
  };
  const Solid slow{.subtract = {{.shape = Sphere{}}, {.shape = Sphere{}, .position = {0.1, 0, 0}}},
                   .segments = 256};
  auto commit = std::async(std::launch::async, [&, scene = open()] {
    return scene.Commit(Edit().SetNode("slow", {.mesh = Mesh{slow}}));
  });
  std::vector<int> converters;
  ASSERT_TRUE(Eventually(
      [&] { return !(converters = ChildrenOf(server.pid(), "scenecast-convert-solid")).empty(); }));
  kill(converters[0], SIGSTOP);
  EXPECT_OK(open().Commit(Edit().SetNode("quick", {.mesh = Mesh{Box{}}})));
  kill(converters[0], SIGKILL);
  EXPECT_FAILS(commit.get(), "INVALID_VALUE", "mesh.solid: the converter crashed");
}

}  // namespace
}  // namespace scenecast::test
