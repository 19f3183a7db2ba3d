// Channels, many stills and rays through the C++ SDK. tests/python has the finer points.

#include "tests/support/heavy_models.h"
#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using Sensors = LiveServerTest;

constexpr Channels kEveryStillChannel{
    .depth = true, .ids = true, .part_ids = true, .normals = true};

TEST_F(Sensors, AStillAViewAndRaysSeeTheSameCard) {
  SetStage();
  Node card = Card("red");
  card.category = "card";
  Commit(Edit().SetNode("a", card));
  // It takes several messages.
  const Shot shot{800, 800};
  const auto time =
      std::chrono::system_clock::time_point(std::chrono::nanoseconds(1'700'000'000'123'456'789));
  Channels channels = kEveryStillChannel;
  channels.flow = true;
  View view =
      Must(scene.OpenView({.shot = shot, .stream = {.sharpen = false, .channels = channels}}));
  Must(view.Next());
  const Still still =
      Must(scene.Render({.shot = shot,
                         .edit = Edit().UpdateNode("a", {.position = {0.5, 0, 0}}).Timestamp(time),
                         .channels = channels}));
  const Packet packet = Must(view.Next());
  constexpr size_t kMiddle = 400 * 800 + 400;
  for (const auto& [info, images] :
       {std::pair(still.info, still.channels), std::pair(packet.info, packet.channels)}) {
    EXPECT_EQ(info.timestamp, time);
    ASSERT_EQ(images.flow.size(), 800 * 800);
    EXPECT_NEAR(images.depth[kMiddle], 5, 0.01);
    EXPECT_LT(glm::distance(images.normals[kMiddle], {0, 0, 1}), 1e-3);
    EXPECT_LT(glm::distance(images.flow[kMiddle], {40, 0}), 0.1);
    EXPECT_EQ(images.flow_from.revision + 1, info.position.revision);
    ASSERT_NE(images.Find(images.ids[kMiddle]), nullptr);
    EXPECT_EQ(images.Find(images.ids[kMiddle])->category, "card");
    EXPECT_EQ(images.objects.at(0).box, (Area{360, 320, 160, 160}));
  }
  const RayHits hits = Must(scene.TraceRays({.frame = "camera",
                                             .directions = {{0, 0, -2}, {1, 0, 0}},
                                             .points = true,
                                             .channels = {.ids = true}}));
  EXPECT_NEAR(hits.points.at(0).z, -5, 0.01);
  EXPECT_TRUE(std::isnan(hits.distances.at(1)));
  EXPECT_THAT(hits.channels.ids, testing::ElementsAre(still.channels.ids[kMiddle], 0));
  EXPECT_EQ(hits.timestamp, time);
}

TEST_F(Sensors, ManyStillsOfManyScenesAreThoseThatEachGivesAlone) {
  SetStage();
  const RemoteScene copy = Must(client.CreateScene("copy", {.copy_of = scene.name()}));
  const std::vector<Shot> shots = {
      {32, 16}, {700, 500}, {.width = 9, .height = 9, .nodes = {{"a", {.visible = false}}}}};
  const std::vector<SceneStills> scenes = {
      {scene,
       {.shots = shots,
        .codec = Codec::kRaw,
        .edit = Edit().SetNode("a", Card("red")),
        .channels = kEveryStillChannel}},
      {copy, {.shots = shots, .edit = Edit().SetNode("a", Card("blue", {1, 1, 1}))}}};
  const auto stills = Must(RemoteScene::RenderMany(scenes));
  for (size_t i = 0; i < scenes.size(); ++i) {
    for (size_t shot = 0; shot < shots.size(); ++shot) {
      const RenderManyOptions& options = scenes[i].options;
      const Still alone = Must(scenes[i].scene.Render(
          {.shot = shots[shot], .codec = options.codec, .channels = options.channels}));
      EXPECT_TRUE(stills.at(i).at(shot).data == alone.data);
      EXPECT_TRUE(stills[i][shot].channels.ids == alone.channels.ids);
    }
  }
  EXPECT_FAILS(scene.RenderMany({.shots = std::vector(1025, shots[0])}), "LIMIT_EXCEEDED",
               "max_batch_stills");
}

// Anything that sensors do not see gives them a pass of their own.
TEST_F(Sensors, TheColourPassWritesWhatTheirOwnPassWould) {
  Apply(
      R"({"environment": {"sky": {"atmosphere": {}}}, "materials": {"wall": {"doubleSided": true, "clearcoat": 1}},
    "nodes": {"camera": {"position": [0, 1, 4], "camera": {}}, "ball": {"mesh": {"sphere": {}}, "scale": [1, -2, 1]},
    "back": {"position": [1, 1, 0], "rotation": [0, 1, 0, 0.2], "mesh": {"quad": {}, "material": "wall"}}}})");
  const RenderOptions options{.shot = {96, 64}, .channels = kEveryStillChannel};
  const ChannelImages together = Must(scene.Render(options)).channels;
  Apply(
      R"({"nodes": {"mark": {"position": [0, 1, 2], "mesh": {"box": {}}, "visibleToSensors": false}}})");
  const ChannelImages apart = Must(scene.Render(options)).channels;
  EXPECT_EQ(together.objects.size(), 2);
  EXPECT_TRUE(together.ids == apart.ids);
  EXPECT_THAT(together.depth, testing::Pointwise(testing::FloatNear(1e-5F), apart.depth));
  for (size_t i = 0; i < apart.normals.size(); ++i)
    ASSERT_LT(glm::distance(together.normals[i], apart.normals[i]), 2e-3);
}

// Only software's path culls single triangles.
TEST(TriangleCulling, ChangesNoPixel) {
  std::map<std::string, std::vector<std::vector<float>>> depths;
  for (const std::string path : {"gpu", "software"}) {
    const TestServer server = Must(StartProcess({"--frame-path", path}));
    const RemoteScene scene =
        Must(Must(Client::Connect({.address = server.address()})).CreateScene("a"));
    const Model sphere{Must(scene.Upload(BumpySphereGlb(18'000)))};
    Must(scene.Commit(Edit().SetNode("a", {.position = {1e6, 0, 0}, .model = sphere})));
    const double radius = Must(scene.GetBounds()).max->y;
    for (int i = 0; i < 24; ++i) {
      const glm::dvec3 scale(i % 2 == 0 ? 1 : -1, i % 3 == 0 ? 0.02 : 1, 1);
      const double reach = radius * (1.05 + 0.4 * (i % 8));
      const FreeCamera camera{
          .position = glm::dvec3(1e6, 0, 0) + reach * glm::dvec3(std::sin(i), 0.3, std::cos(i)),
          .look_at = {1e6, 0.1 * reach, 0},
          .lens = i % 5 == 0 ? Camera{.orthographic_height = reach} : Camera{}};
      depths[path].push_back(
          Must(scene.Render({.shot = {.width = 40U + 9 * i, .height = 91, .viewpoint = camera},
                             .edit = Edit().UpdateNode("a", {.scale = scale}),
                             .depth = true}))
              .depth);
      EXPECT_GT(std::ranges::max(depths[path].back()), 0);
    }
  }
  EXPECT_TRUE(depths["gpu"] == depths["software"]);
}

}  // namespace
}  // namespace scenecast::test
