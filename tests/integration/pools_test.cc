// Filament crashes when a fixed pool overflows. These fill the pools as far as the limit can be
// raised.

#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

constexpr int kLimit = 5000;

class Pools : public LiveServerTest {
 protected:
  Pools() : LiveServerTest({"--max-engine-objects", std::to_string(kLimit)}) {}

  using Filler = std::function<void(Edit&, const std::string& id, int seed)>;

  // Fills two scenes to the limit, twice over with new content, and draws them in turn.
  void FillAndDraw(int objects_each, const Filler& fill) const {
    const int count = (kLimit - 3) / objects_each;
    const std::vector<RemoteScene> scenes = {scene, Must(client.CreateScene("second"))};
    for (int round = 0; round < 4; ++round) {
      Edit edit;
      edit.ClearScene().SetNode(
          "sun", {.look_at = {1, -2, -1},
                  .light = Light{.type = LightType::kDirectional, .cast_shadows = true}});
      for (int i = 0; i < count; ++i) {
        fill(edit, std::to_string(i), round * count + i);
        edit.UpdateNode(std::to_string(i), {.position = {i % 71 * 2, 0, i / 71 * 2}});
      }
      const RemoteScene& target = scenes[round / 2];
      ASSERT_OK(target.Commit(edit));
      const Still still =
          Must(target.Render({.shot = {800, 600}, .codec = Codec::kRaw, .ids = true}));
      EXPECT_GT(still.nodes.size(), count * 0.9);
      EXPECT_LE(Stat("engine_objects"), 6000);
      Edit more;
      for (int i = 0; i < 4; ++i) fill(more, "extra" + std::to_string(i), 4 * count + i);
      EXPECT_FAILS(target.Commit(more), "LIMIT_EXCEEDED", "max_engine_objects");
    }
    EXPECT_EQ(Stat("resident_scenes"), 1) << "the first was evicted";
    EXPECT_GT(Must(scene.Render({.shot = {800, 600}, .ids = true})).nodes.size(), count * 0.9);
  }
};

TEST_F(Pools, Draws) {
  FillAndDraw(
      1, [](Edit& edit, const std::string& id, int) { edit.SetNode(id, {.mesh = Mesh{Box{}}}); });
}

TEST_F(Pools, Geometries) {
  FillAndDraw(4, [](Edit& edit, const std::string& id, int seed) {
    edit.SetNode(
        id,
        {.mesh = Mesh{Triangles{{0, 0, 0, 1, 0, 0, 0, 1 + static_cast<float>(seed) / 1e4F, 0}}}});
  });
}

TEST_F(Pools, Materials) {
  FillAndDraw(4, [](Edit& edit, const std::string& id, int seed) {
    edit.SetMaterial(id, {.base_color = Rgb(seed)}).SetNode(id, {.mesh = Mesh{Box{}, id}});
  });
}

TEST_F(Pools, Textures) {
  FillAndDraw(5, [&](Edit& edit, const std::string& id, int seed) {
    const Texture texture{Must(scene.Upload(Png(2, std::vector<uint32_t>(4, seed << 8 | 255))))};
    edit.SetMaterial(id, {.base_color_texture = texture}).SetNode(id, {.mesh = Mesh{Box{}, id}});
  });
}

TEST_F(Pools, Lights) {
  // Many overlapping lights of different reach fill the most cells with the longest lists.
  const Shot shot{
      320, 180,
      FreeCamera{.position = {0, 3, 14}, .look_at = {0, 0, 0}, .lens = Camera{.far = 40}}};
  const auto floor_under = [&](int first, int last) {
    Edit edit;
    edit.ClearScene()
        .SetScene({.environment = Environment{Rgb(0), Ambient{.intensity = 0}}})
        .SetNode("floor", {.mesh = Mesh{Plane{{40, 40}}}});
    for (int i = first; i < last; ++i) {
      edit.SetNode(std::to_string(i), {.position = {i % 11 * 2 - 10, 2, i / 11 * 2 - 14},
                                       .light = Light{.intensity = 0.5, .range = 6 + i % 9}});
    }
    return Must(DecodeStill(Must(scene.Render({.shot = shot, .edit = edit}))));
  };
  const Image few = floor_under(0, 7);
  const Image all = floor_under(0, 127);
  for (size_t i = 0; i < all.rgba.size(); ++i)
    ASSERT_GE(all.rgba[i], few.rgba[i]) << "more light made it darker";
  EXPECT_GT(few.At(160, 70).r, 10);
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
    if (i == 0) objects = Stat("engine_objects");
  }
  EXPECT_EQ(Stat("engine_objects"), objects);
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
      edit.SetNode(std::to_string(depth), {.parent = depth == 0 ? "" : std::to_string(depth - 1),
                                           .position = {1, 1e12 * (depth % 2), 0},
                                           .scale = glm::dvec3(scale),
                                           .mesh = Mesh{Box{}},
                                           .light = Light{}});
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
