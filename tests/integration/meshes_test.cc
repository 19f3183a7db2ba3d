// Pictures of raw mesh data, built shapes and their textures.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Meshes : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Commit(Edit().SetScene(
        {.clock = ClockMode::kManual, .environment = Environment{.ambient = Ambient{}}}));
  }

  // From -2 to 2, facing the camera. Its first and last vertices are at the top.
  static Triangles Square() {
    return Must(MeshBuilder().AddQuad({-2, -2, 0}, {2, -2, 0}, {2, 2, 0}, {-2, 2, 0}).Build());
  }
  static Edit Put(const Mesh& mesh) { return Edit().SetNode("a", {.mesh = mesh}, {"mesh"}); }
  static std::vector<float> Each(const std::vector<float>& numbers) {
    std::vector<float> all;
    for (int i = 0; i < 4; ++i) all.insert(all.end(), numbers.begin(), numbers.end());
    return all;
  }
  static ptrdiff_t Covered(const Sight& sight) { return std::ranges::count(sight.still.ids, 1); }
  // How many different reds the square has.
  static size_t Shades(const Sight& sight) {
    std::set<int> reds;
    for (uint32_t i = 0; i < 900; ++i) reds.insert(sight.image.At(35 + i % 30, 35 + i / 30).r);
    return reds.size();
  }
};

TEST_F(Meshes, TheBuilderAndASceneFileGiveOnePicture) {
  const Sight built = OnEvent(Put({Must(MeshBuilder()
                                            .SetColor(Rgb(0xff0000))
                                            .AddCylinder({0, -1, 0}, {0, 1, 0}, 1)
                                            .SetColor(Rgb(0x0000ff))
                                            .AddSphere({3, 0, 0}, 1)
                                            .Build())}));
  EXPECT_TRUE(built.ShowsAt({0, 0, 1}, 0xff0000));
  EXPECT_TRUE(built.ShowsAt({3, 0, 0}, 0x0000ff));
  Apply(
      R"({"nodes": {"a": {"mesh": {"merged": {"shapes": [{"cylinder": {"radius": 1, "height": 2}, "color": "red"},
                                                           {"sphere": {"radius": 1}, "position": [3, 0, 0], "color": "blue"}]}}}}})");
  EXPECT_EQ(OnEvent().image.rgba, built.image.rgba);
  EXPECT_EQ(Stat("last_frame_pieces"), 1);
  const Sight ring = OnEvent(Put({Torus{2, 0.5}}).UpdateNode("a", {.look_at = {0, 1, 0}}));
  EXPECT_EQ(std::pair(ring.NodeAt({2, 0, 0}), ring.NodeAt({})),
            (std::pair<std::string, std::string>("a", "")));
}

TEST_F(Meshes, LinesAndPointsHaveTheirWidthInPixels) {
  Triangles line{.positions = {-2, 0, 0, 2, 0, 0}, .topology = Topology::kLines, .width = 4};
  for (const double mirror : {1, -1}) {
    const Sight sight = OnEvent(Put({line, "red"}).UpdateNode("a", {.scale = {mirror, 1, 1}}));
    EXPECT_EQ(Covered(sight), 40 * 4);
    EXPECT_TRUE(sight.ShowsAt({1, 0.1, 0}, 0xff0000));
    EXPECT_NEAR(sight.still.depth[50 * 100 + 50], 5, 1e-4);
    EXPECT_EQ(Covered(OnEvent(Put({Triangles{
                  .positions = {10, 0, -45}, .topology = Topology::kPoints, .width = 6}}))),
              36);
  }
  // It runs from the middle of the picture to behind the camera.
  line.positions = {0, -1, -995, 0, -1, 10};
  EXPECT_EQ(Covered(OnEvent(Put({line}))), 50 * 4);
}

TEST_F(Meshes, VerticesGlowAndShutOutTheSky) {
  Triangles square = Square();
  square.channels = Each({0, 0.2F, 1});
  Commit(Edit().SetNode("sun",
                        {.light = Light{.type = LightType::kDirectional, .intensity = 3.1416F}}));
  EXPECT_TRUE(OnEvent(Put({square})).ShowsAt({}, Grey(0.4), 2));
  square.channels = Each({0, 0, 1});
  square.emissives = Each({1, 0, 0, 0.25});
  EXPECT_TRUE(OnEvent(Put({square})).ShowsAt({}, Srgb({0.25, 0, 0})));
  square.channels = Each({0, 1, 0.5});
  EXPECT_TRUE(OnEvent(Put({square, "green"})).ShowsAt({}, Srgb({0, 0.5, 0})));
}

TEST_F(Meshes, VertexRoughnessAndSpecularActAsAMaterialsWould) {
  Commit(Edit()
             .SetMaterial("matte", {.base_color = Rgb(0)})
             .SetMaterial("gloss", {.base_color = Rgb(0), .roughness = 0.3F}));
  Triangles square = Square();
  const int glossy = OnEvent(Put({square, "gloss"})).image.At(50, 50).r;
  EXPECT_GT(glossy, 30);
  square.roughness = Each({0.3F});
  EXPECT_NEAR(OnEvent(Put({square, "matte"})).image.At(50, 50).r, glossy, 1);
  square.specular = Each({0});
  EXPECT_TRUE(OnEvent(Put({square, "matte"})).ShowsAt({}, 0));
}

TEST_F(Meshes, GrainVariesTheColourAndReliefTheLight) {
  Commit(LookFrom({0, 0, 1}).SetMaterial("grey", {.base_color = Rgb(0x808080)}));
  Triangles square = Square();
  square.relief = Each({1});
  EXPECT_LE(Shades(OnEvent(Put({square, "grey"}))), 2) << "even light shows no relief";
  EXPECT_GT(Shades(OnEvent(Edit().SetNode(
                "sun", {.look_at = {1, 0, -0.5},
                        .light = Light{.type = LightType::kDirectional, .intensity = 3}}))),
            15);
  square.relief.clear();
  EXPECT_LE(Shades(OnEvent(Put({square, "grey"}))), 2);
  square.grain = Each({1});
  EXPECT_GT(Shades(OnEvent(Put({square, "grey"}))), 15);
}

TEST_F(Meshes, WindSwaysWhatHasItsChannel) {
  Triangles square = Square();
  square.channels = Each({1, 1, 1});
  Commit(Put({square}));
  const Sight calm = OnEvent();
  Commit(Edit().SetScene({.environment = Environment{.wind = Wind{{0, 2, 0}, 1}}}));
  // At a quarter of a gust the middle has all of the sway, and the sides have cos(pi / 4) of its
  // wave.
  const Sight gust = OnEvent(Edit().Step(0.25));
  EXPECT_EQ(gust.NodeAt({0, 3.6, 0}), "a");
  EXPECT_EQ(gust.NodeAt({0, 3.9, 0}), "");
  EXPECT_EQ(calm.NodeAt({0, 2.2, 0}), "");
  EXPECT_EQ(OnEvent(Edit().UpdateNode("a", {.position = {0, -8, 0}})).NodeAt({0, -4.6, 0}), "a")
      << "it sways in from outside the picture";
}

TEST_F(Meshes, AVertexFollowsEightJointsAndAsManyTargets) {
  Mesh mesh;
  Triangles square = Square();
  Edit moves;
  for (uint32_t i = 0; i < 8; ++i) {
    mesh.skeleton.push_back({"j" + std::to_string(i)});
    moves.SetPart("a", mesh.skeleton.back().name, {.position = {i == 7 ? 9 : 1, 0, 0}});
    square.morph_targets.push_back({"", Each({0, 0.25, 0})});
  }
  for (uint32_t i = 0; i < 32; ++i) square.joints.push_back(i % 8);
  mesh.shape = square;
  Commit(Put(mesh));
  const Sight sight = OnEvent(moves.UpdateNode("a", {.morph_weights = std::vector<float>(8, 1)}));
  EXPECT_EQ(Covered(sight), 1600);
  EXPECT_EQ(sight.NodeAt({0.05, 0.05, 0}), "a");
  EXPECT_EQ(sight.NodeAt({3.95, 3.95, 0}), "a");
}

TEST_F(Meshes, ARewriteUploadsItsPagesAndTheBoundsFollow) {
  MeshBuilder builder;
  builder.SetColor(Rgb(0xffffff)).AddBox({100, 0, 0}, {2, 2, 2});
  for (int i = 0; i < 20; ++i) builder.AddSphere({100, 0, 0}, 1);
  EXPECT_EQ(Covered(OnEvent(Put({Must(builder.Build())}))), 0);
  std::vector<float> box = Must(MeshBuilder().AddBox({0, 0, -1}, {2, 2, 2}).Build()).positions;
  EXPECT_EQ(Covered(OnEvent(Edit().WriteVertices("a", {.positions = box}))), 400);
  const uint64_t before = Stat("gpu_bytes_uploaded");
  std::vector<float> reds;
  for (int i = 0; i < 24; ++i) reds.insert(reds.end(), {1, 0, 0, 1});
  EXPECT_TRUE(OnEvent(Edit().WriteVertices("a", {.colors = reds})).ShowsAt({}, 0xff0000));
  EXPECT_EQ(Stat("gpu_bytes_uploaded") - before, 256 * 48);
  EXPECT_TRUE(OnEvent(Edit().Undo()).ShowsAt({}, 0xffffff));
}

TEST_F(Meshes, TexturesHaveLayersUvSetsTransformsAndColourSpaces) {
  const std::vector<uint8_t> pixels = {255, 0, 0, 0, 255, 0, 0, 0, 255, 128, 128, 128};
  Texture texture{.asset = Must(scene.UploadPixels(2, 2, pixels)),
                  .filter = TextureFilter::kNearest};
  Triangles square = Square();
  const auto shows = [&](uint32_t rgb) {
    return OnEvent(
               Put({square, "m"}).SetMaterial("m", {.unlit = true, .base_color_texture = texture}))
        .ShowsAt({-1, 1, 0}, rgb);
  };
  EXPECT_TRUE(shows(0xff0000));
  texture.offset = {0.5, 0};
  EXPECT_TRUE(shows(0x00ff00));
  square.uvs2 = Each({0.25, 0.75});
  texture.uv_set = 1;
  EXPECT_TRUE(shows(0x808080));
  texture.color_space = ColorSpace::kLinear;
  EXPECT_TRUE(shows(Grey(128 / 255.0)));
  texture = {.asset = texture.asset, .layers = 2, .uv_set = 0, .offset = {0, 0}};
  square.layers = {1, 1, 1, 1};
  EXPECT_TRUE(shows(0x0000ff));
  texture.layers = 3;
  EXPECT_FAILS(scene.Commit(Edit().SetMaterial("m", {.base_color_texture = texture})),
               "INVALID_VALUE", "divide the image's height");
  EXPECT_FAILS(scene.UploadPixels(5, 1, pixels), "", "are not 5x1 pixels");
}

TEST_F(Meshes, MipmapsAverageInLinearLightAndAnisotropyKeepsDetail) {
  // Stripes that run down the image, which is then squeezed that way.
  std::vector<uint8_t> stripes(size_t{64} * 64);
  for (size_t i = 0; i < stripes.size(); ++i) stripes[i] = i % 8 < 4 ? 0 : 255;
  const Asset asset = Must(scene.UploadPixels(64, 64, stripes));
  const auto see = [&](const Texture& texture) {
    return OnEvent(
        Put({Square(), "m"})
            .SetMaterial("m",
                         {.unlit = true, .base_color_texture = texture, .texture_scale = {0.5, 10}},
                         {"base_color_texture"}));
  };
  EXPECT_TRUE(see({asset}).ShowsAt({0.25, 0, 0}, Grey(0.5), 2));
  EXPECT_TRUE(see({.asset = asset, .mipmaps = false}).ShowsAt({0.25, 0, 0}, 0));
  EXPECT_LT(see({.asset = asset, .anisotropy = 16}).image.At(52, 50).r, 120);
}

class SlicedUploads : public LiveServerTest {
 protected:
  SlicedUploads() : LiveServerTest({"--upload-slice-milliseconds", "1"}) {}
};

TEST_F(SlicedUploads, ALargeModelAppearsWholeAtItsRevision) {
  const Shot above{64, 64, FreeCamera{.position = {0, 1.5, 0}, .look_at = {0, 0, 0}}};
  Player player = Play({.shot = above, .stream = {.codecs = {Codec::kRaw}}});
  const Image empty = Must(player.Next()).ToImage();
  const SampleGltf grid =
      GridGltf(300).WithTexture("/materials/0/pbrMetallicRoughness/baseColorTexture",
                                Png(1024, std::vector<uint32_t>(1 << 20, 0x00ff00ff)));
  const Position added =
      Commit(Edit().SetNode("a", {.model = Model{Must(scene.Upload(grid.Glb()))}}));
  const auto frame = Must(player.Next());
  EXPECT_TRUE(Includes(frame.packet().info.position, added));
  const Image shown = frame.ToImage();
  for (uint32_t i = 0; i < 64 * 64; ++i) ASSERT_TRUE(Shows(shown, i % 64, i / 64, 0x00ff00));
  EXPECT_NE(empty.rgba, shown.rgba);
  EXPECT_GT(Stat("upload_slices"), 1);
}

}  // namespace
}  // namespace scenecast::test
