// Filament crashes when a fixed pool overflows. These fill the pools as far as the limit can be
// raised.

#include "server/base/time/time_source.h"
#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Pools : public LiveServerTest {
 protected:
  // History keeps what it can bring back, so it must be full before memory is compared.
  Pools() : LiveServerTest({"--retained-revisions", "4", "--undo-depth", "4"}) {}

  static Edit Sunlit() {
    return Edit().ClearScene().SetNode(
        "sun", {.look_at = {1, -2, -1},
                .light = Light{.type = LightType::kDirectional, .cast_shadows = true}});
  }
  static glm::dvec3 PlaceOf(int i) { return glm::ivec3(i % 32 * 3, 0, i / 32 * 3); }

  // As many materials as a scene may have, each with images of its own: 2,500 in all.
  Edit TexturedMaterials(uint32_t seed) const {
    const auto texture = [&] { return Texture{Must(scene.Upload(Png(1, {++seed << 8 | 250})))}; };
    Edit edit = Sunlit();
    for (int i = 0; i < 1000; ++i) {
      Material material{.base_color_texture = texture(), .normal_texture = texture()};
      if (i % 2 == 0) material.emissive_texture = texture();
      edit.SetMaterial(std::to_string(i), material);
    }
    return edit;
  }
};

TEST_F(Pools, TexturesOfTwoFullScenes) {
  const RemoteScene second = Must(client.CreateScene("second"));
  uint32_t seed = 0;
  for (const RemoteScene& target : {scene, second}) {
    Edit edit = TexturedMaterials(seed += 10'000);
    for (int i = 0; i < 1000; ++i)
      edit.SetNode(std::to_string(i),
                   {.position = PlaceOf(i), .mesh = Mesh{Box{}, std::to_string(i)}});
    EXPECT_EQ(Must(target.Render({.shot = {800, 600}, .edit = edit, .ids = true})).nodes.size(),
              1000);
  }
  EXPECT_EQ(Stat("resident_scenes"), 1) << "the first was evicted";
  EXPECT_EQ(Must(scene.Render({.shot = {800, 600}, .ids = true})).nodes.size(), 1000);

  const Texture texture{Must(scene.Upload(FourColorPng()))};
  EXPECT_FAILS(scene.Commit(Edit().SetMaterial("1", {.emissive_texture = texture})),
               "LIMIT_EXCEEDED", "max_textures");
  EXPECT_FAILS(scene.Commit(Edit().SetMaterial("more", {.emissive_texture = texture})),
               "LIMIT_EXCEEDED", "max_textured_materials");
}

TEST_F(Pools, EveryMaterialInEveryStateAndGroup) {
  Edit edit = TexturedMaterials(0);
  for (int i = 0; i < 1000; ++i) {
    const std::string id = std::to_string(i);
    edit.SetNode(id,
                 {.position = PlaceOf(i), .mesh = Mesh{Box{}, id}, .decal = Decal{{2, 2, 2}, id}});
    edit.SetNode(id + " forced", {.position = PlaceOf(i),
                                  .force_opaque = true,
                                  .mesh = Mesh{Box{}, id},
                                  .billboard = Billboard{{2, 2}, id},
                                  .decal = Decal{{2, 2, 2}, id}});
    for (uint32_t group = 0; group < 8; ++group) {
      edit.SetNode(id + " " + std::to_string(group),
                   {.position = PlaceOf((i * 7 + static_cast<int>(group) * 100) % 1000),
                    .opacity = group % 3 == 1 ? 1 : 0.5,
                    .draw_group = group,
                    .mesh = Mesh{Box{}, id}});
    }
    // Each of these is large enough to ask for a draw of its own.
    std::vector<float> corners(size_t{3} * 6144);
    corners[0] = static_cast<float>(i + 1) / 1000;
    if (i < 300) edit.SetNode(id + " large", {.mesh = Mesh{Triangles{corners}}});
  }
  Commit(edit);
  for (int frame = 0; frame < 2; ++frame) {
    const Still still = Must(scene.Render({.shot = {400, 300}, .ids = true}));
    EXPECT_TRUE(still.info.coarse_order);
    EXPECT_GT(still.nodes.size(), 900);
    EXPECT_THAT(Stat("last_frame_draws"), testing::AllOf(testing::Ge(3000), testing::Le(4096)));
  }
}

TEST_F(Pools, OverTheDrawBudgetBlendedThingsAreSortedCoarsely) {
  SetStage();
  Commit(Edit().UpdateMaterial(
      "green", {.base_color_texture = Texture{Must(scene.Upload(Png(1, {0xffffffff})))}}));
  for (const int count : {1000, 20'000}) {
    // Two states take turns, so the exact order needs a draw for each. Blue is in front of all.
    Instances even;
    Instances odd;
    for (int i = 0; i < count; ++i) {
      std::vector<float>& positions = (i % 2 == 0 ? even : odd).positions;
      positions.insert(positions.end(), {0, 0, static_cast<float>(i) / -1000});
    }
    Instances front{std::vector<float>(size_t{3} * 40)};
    const Still still =
        Must(scene.Render({.shot = {32, 32},
                           .edit = Edit()
                                       .SetNode("even", {.opacity = 0.5,
                                                         .billboard = Billboard{{5, 5}, "red"},
                                                         .instances = even})
                                       .SetNode("odd", {.opacity = 0.5,
                                                        .billboard = Billboard{{5, 5}, "green"},
                                                        .instances = odd})
                                       .SetNode("front", {.position = {0, 0, 1},
                                                          .opacity = 0.5,
                                                          .billboard = Billboard{{1, 1}, "blue"},
                                                          .instances = front})}));
    EXPECT_EQ(still.info.coarse_order, count > 2048);
    EXPECT_LE(Stat("last_frame_draws"), 2048);
    EXPECT_PIXEL(Must(DecodeStill(still)), 16, 16, 0x0000ff, 2);
  }
}

TEST_F(Pools, TwoHundredThousandAddsAndRemovesLeaveMemoryAndHandlesFlat) {
  Commit(Sunlit().SetNode("camera",
                          {.position = {48, 80, 48}, .look_at = {48, 0, 48}, .camera = Camera{}}));
  constexpr int kRounds = 200;
  constexpr int kEach = 1000;
  constexpr int kWarmRounds = 50;
  // Caches are swept, and a worker's heap is read, once a second.
  const auto settled_heap = [&] {
    for (const Instant end = After(SteadyNow(), 2.5); SteadyNow() < end;) Render({16, 16});
    return Stat("heap_bytes");
  };
  uint64_t heap = 0;
  uint64_t objects = 0;
  for (int round = 0; round <= kRounds; ++round) {
    Edit edit;
    for (int i = 0; i < kEach; ++i) {
      // No ID, mesh, material or chunk is ever used twice.
      const int number = round * kEach + i;
      const std::string id = std::to_string(number);
      const std::string old = std::to_string(number - kEach);
      Node node{.position = PlaceOf(i) + glm::dvec3(i % 10 == 9 ? number * 100 : 0, 0, 0),
                .mesh = Mesh{Box{}}};
      if (i % 10 == 0)
        node.mesh =
            Mesh{Triangles{{0, 0, 0, 0, 0, 1, 1, static_cast<float>(number) / 1e6F, 0}}, id};
      if (i % 10 == 0) edit.SetMaterial(id, {.base_color = Rgb(number)});
      if (i % 50 == 1) node.instances = Instances{{0, 0, 0, 0, static_cast<float>(round), 0}};
      if (i % 50 == 2) node.ground_shadow = GroundShadow{.floor = -1.0, .aim = "sun"};
      if (i % 50 == 3) node.trail = Trail{};
      edit.CreateNode(id, node);
      if (round > 0) edit.DeleteNode(old);
      if (round > 0 && i % 10 == 0) edit.DeleteMaterial(old);
    }
    ASSERT_OK(scene.Render({.shot = {16, 16}, .edit = edit}));
    if (round == kWarmRounds) heap = settled_heap();
    if (round == 1) objects = Stat("engine_objects");
  }
  EXPECT_GT(Stat("last_frame_pieces"), 500);
  EXPECT_EQ(Stat("engine_objects"), objects);
  // The margin is 10 bytes a cycle.
  EXPECT_LT(settled_heap(), heap + uint64_t{10} * (kRounds - kWarmRounds) * kEach);
}

TEST_F(Pools, Lights) {
  // Many overlapping lights of different reach fill the most cells with the longest lists.
  const Shot shot{
      320, 180,
      FreeCamera{.position = {0, 3, 14}, .look_at = {0, 0, 0}, .lens = Camera{.far = 40}}};
  const auto floor_under = [&](int lights, int range) {
    Edit edit;
    edit.ClearScene()
        .SetScene({.environment = Environment{Rgb(0), Ambient{.intensity = 0}}})
        .SetNode("floor", {.mesh = Mesh{Plane{{40, 40}}}});
    for (int i = 0; i < lights; ++i) {
      edit.SetNode(std::to_string(i), {.position = {i % 11 * 2 - 10, 2, i / 11 * 2 - 14},
                                       .light = Light{.intensity = 0.5, .range = range + i % 9}});
    }
    return Must(DecodeStill(Must(scene.Render({.shot = shot, .edit = edit}))));
  };
  const Image few = floor_under(7, 6);
  const Image all = floor_under(127, 6);
  for (size_t i = 0; i < all.rgba.size(); ++i)
    ASSERT_GE(all.rgba[i], few.rgba[i]) << "more light made it darker";
  EXPECT_GT(few.At(160, 70).r, 10);
  // Each of these reaches the whole floor. They are more than Filament's table holds, which would
  // leave the last cells black.
  const Image most = floor_under(4096, 200);
  for (size_t i = 0; i < most.rgba.size(); ++i)
    ASSERT_TRUE(most.rgba[i] > 0 || all.rgba[i] == 0) << i / 4;
  EXPECT_FAILS(scene.Commit(Edit().SetNode("more", {.light = Light{}})), "LIMIT_EXCEEDED",
               "max_local_lights");
}

TEST_F(Pools, ChurnLeavesNothingBehind) {
  uint64_t objects = 0;
  for (uint32_t i = 0; i < 60; ++i) {
    const Texture texture{Must(scene.Upload(Png(1, {i})))};
    Commit(Edit()
               .ClearScene()
               .SetScene({.environment = Environment{.ambient = Ambient{Rgb(i)}}})
               .SetMaterial("m", {.normal_texture = texture})
               .SetNode("a", {.mesh = Mesh{
                                  Triangles{{0, 0, 0, 1, 0, 0, 0, static_cast<float>(i + 1), 0}},
                                  "m"}}));
    Render({8 + i, 8});
    // By then the cache of render targets is full.
    if (i == 40) objects = Stat("engine_objects");
  }
  EXPECT_EQ(Stat("engine_objects"), objects);
}

TEST_F(Pools, AWallTooLargeForFloatsHasDepthIdsAHighlightAndAPick) {
  Apply(R"({"nodes": {"camera": {"position": [0, 0, 5], "camera": {"far": 1e12}},
      "wall": {"scale": [1, 1e9, 1e9], "rotation": [0.1, 0.3, 0, 1], "mesh": {"box": {}}}}})");
  for (Shot shot : {Shot{64, 48}, Shot{320, 240}, Shot{1280, 720}}) {
    shot.nodes = {{"wall", {.highlight = Rgb(0xff8000)}}};
    const Still still = Must(scene.Render({.shot = shot, .depth = true, .ids = true}));
    EXPECT_LE(std::ranges::max(still.ids), still.nodes.size());
  }
  EXPECT_OK(scene.CastRay({.origin = {0, 0, 5}, .direction = {0.3, 0.1, -1}}));
  EXPECT_EQ(Stat("workers_lost"), 0);
}

TEST_F(Pools, ExtremeButLegalValuesDoNotStopTheRenderer) {
  Commit(Edit()
             .SetNode("sun", {.light = Light{.type = LightType::kDirectional,
                                             .intensity = 1e9,
                                             .cast_shadows = true}})
             .SetNode("spot", {.light = Light{.type = LightType::kSpot,
                                              .range = 1e-30,
                                              .outer_cone_degrees = 1e-30}})
             .SetNode("point", {.mesh = Mesh{Triangles{std::vector<float>(9, 0)}}}));
  for (const double scale : {0.0, 1e-300, 1e-20, -1e9, 1e9}) {
    Edit edit;
    for (int depth = 0; depth < 40; ++depth) {
      edit.SetNode(std::to_string(depth),
                   {.parent = depth == 0 ? "" : std::to_string(depth - 1),
                    .position = {1, 1e12 * (depth % 2), 0},
                    .scale = glm::dvec3(scale),
                    .mesh = Mesh{Box{}},
                    .light = Light{},
                    .billboard = Billboard{},
                    .decal = Decal{},
                    .trail = Trail{},
                    .instances = Instances{{0, 0, 0, 1e9, 0, 0}},
                    .ground_shadow = GroundShadow{.scale = 1e3, .aim = "0", .stretch = 1e6}});
    }
    Commit(edit);
    for (const Camera& lens :
         {Camera{0.01, 1e-6, 1e12}, Camera{179, 1e-6, 2e-6}, Camera{50, 9e11, 1e12}}) {
      EXPECT_OK(scene.Render({.shot = {16, 16, FreeCamera{.lens = lens}}, .depth = true})) << scale;
    }
    EXPECT_OK(scene.Render({.shot = {8192, 1}})) << scale;
    EXPECT_OK(scene.Render({.shot = {1, 8192}})) << scale;
  }
  Commit(Edit().ClearScene());
  EXPECT_PIXEL(Render(), 0, 0, 0x30343c);
}

}  // namespace
}  // namespace scenecast::test
