// The studio look and what it is made of, and stills at high quality.

#include <scenecast/looks.h>

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Studio : public SightTest {
 protected:
  void SetUp() override {}

  void Import(const std::string& file, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {Program("scenecast"), "import", scene.name(), file, "--server",
                                 server.address()});
    const Outcome outcome = test::Run({flags});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  }
  // The share of the picture's width and of its height that surfaces span.
  static glm::dvec2 FillOf(const Still& still) {
    const glm::dvec2 size(still.info.width, still.info.height);
    glm::dvec2 low = size;
    glm::dvec2 high(0);
    for (size_t i = 0; i < still.ids.size(); ++i) {
      const glm::dvec2 pixel(i % still.info.width, i / still.info.width);
      if (still.ids[i] == 0) continue;
      low = glm::min(low, pixel);
      high = glm::max(high, pixel + 1.0);
    }
    return (high - low) / size;
  }
};

TEST_F(Studio, ImportWritesTheLookIntoANewSceneAndTamesItsLamps) {
  Import(SourcePath("tests/cases/models/bright-lamp/m.gltf"));
  const Scene written = Must(scene.Read()).scene;
  EXPECT_EQ(written.nodes.at("camera").camera->post->tone_mapper, ToneMapper::kNeutral);
  const Sight sight = OnEvent(Edit(), {64, 64});
  EXPECT_PIXEL(sight.image, 32, 36, Srgb({0.6, 0.3, 0.1}), 30);
  EXPECT_PIXEL(sight.image, 0, 0, 0xd2d4d9, 0);

  Commit(Edit().SetScene({.environment = Environment{Rgb(0x102030)}}));
  Import(SourcePath("tests/cases/faces.ply"));
  EXPECT_PIXEL(Render(), 0, 0, 0x102030) << "a scene keeps the look that it has";
}

TEST_F(Studio, LookNoneLeavesItOut) {
  Import(SourcePath("tests/cases/faces.ply"), {"--look", "none"});
  const Scene written = Must(scene.Read()).scene;
  EXPECT_FALSE(written.environment || written.nodes.contains("camera"));
}

TEST_F(Studio, ASceneFileKeepsItsOwnValuesAndCameras) {
  EXPECT_EQ(FormatScene(Must(SceneFile::Parse(R"({"look": "studio"})", "a")).scene()),
            FormatScene(Must(scenecast::Look("studio"))));
  const Scene own =
      Must(SceneFile::Parse(R"({"environment": {"background": "red"}, "look": "studio",
      "nodes": {"eye": {"camera": {"post": {"supersampling": 2}}}}})",
                            "a"))
          .scene();
  EXPECT_EQ(own.environment->background, Rgb(0xff0000));
  EXPECT_TRUE(own.environment->floor_shadow);
  ASSERT_EQ(own.nodes.size(), 1);
  EXPECT_EQ(own.nodes.at("eye").camera->post,
            (Post{.tone_mapper = ToneMapper::kNeutral, .supersampling = 2}));
  EXPECT_THAT(std::string(SceneFile::Parse(R"({"look": "stdio"})", "a").status().message()),
              testing::StartsWith(R"(a:1:10: look is "stdio"; it must be)"));
}

TEST_F(Studio, AColourStaysItself) {
  Apply(R"({"look": "studio", "materials": {"brand": {"baseColor": "#c83c28", "roughness": 0.7}},
            "nodes": {"ball": {"mesh": {"sphere": {}, "material": "brand"}}}})");
  EXPECT_PIXEL(Render(), 32, 32, 0xc83c28, 12);
  Apply(R"({"materials": {"brand": {"baseColor": "#202830", "roughness": 1}}})");
  EXPECT_PIXEL(Render(), 32, 32, 0x202830, 6) << "matte";
  Apply(R"({"materials": {"brand": {"unlit": true}}})");
  EXPECT_PIXEL(Render(), 32, 32, 0x202830, 1);
  Apply(R"({"nodes": {"camera": {"camera": {"post": {"bloom": {}}}}}})");
  EXPECT_PIXEL(Render(), 32, 32, 0x202830, 1) << "mapped in a pass of its own";
  Apply(
      R"({"nodes": {"ring": {"opacity": 0.5, "mesh": {"torus": {}}}, "ball": {"drawGroup": 1}}})");
  EXPECT_PIXEL(Render(), 32, 32, 0x202830, 1) << "after blended layers";
}

TEST_F(Studio, AModelCalledCameraStaysAModel) {
  const Scene file =
      Must(SceneFile::Parse(R"({"look": "studio", "nodes": {"camera": {"mesh": {"box": {}}}}})",
                            "a"))
          .scene();
  Apply(R"({"nodes": {"camera": {"mesh": {"box": {}}}}})");
  Import(SourcePath("tests/cases/faces.ply"), {"--look", "studio"});
  for (const Scene& result : {file, Must(scene.Read()).scene}) {
    EXPECT_FALSE(result.nodes.at("camera").camera);
    EXPECT_TRUE(result.nodes.at("camera-2").camera);
  }
}

TEST_F(Studio, ATransparentStillHasNoShadowAtItsBorder) {
  Apply(R"({"look": "studio", "nodes": {"crate": {"mesh": {"box": {}}}}})");
  const Sight sight(Must(scene.Render({.shot = {160, 90}, .transparent = true})));
  for (uint32_t x = 0; x < 160; ++x) EXPECT_LE(sight.image.At(x, 89).a, 1) << x;
}

TEST_F(Studio, FitFocusesOnTheContent) {
  Apply(R"({"nodes": {"card": {"scale": [0.1, 0.1, 0.1], "mesh": {"quad": {}}},
                      "camera": {"position": [0, 0, 1], "camera": {"fit": true}}}})");
  const Image sharp = Render();
  Apply(R"({"nodes": {"camera": {"camera": {"post": {"depthOfField": {}}}}}})");
  const Image focused = Render();
  for (uint32_t x = 8; x < 56; ++x) EXPECT_NEAR(focused.At(x, 6).g, sharp.At(x, 6).g, 2) << x;
}

TEST_F(Studio, FitFillsThePictureFromWhereverTheNodeFaces) {
  Apply(
      R"({"nodes": {"ball": {"position": [500, 20, 0], "scale": [0.01, 0.01, 0.01], "mesh": {"sphere": {}}},
                      "camera": {"camera": {"fit": true, "post": {"exposure": 1}}}}})");
  EXPECT_NEAR(FillOf(OnEvent(Edit(), {200, 100}).still).y, 0.87, 0.03);
  EXPECT_NEAR(FillOf(OnEvent(Edit(), {100, 200}).still).x, 0.87, 0.03);
  const Sight above = SeeWith(
      R"({"nodes": {"camera": {"position": [0, 9, 0], "lookAt": [0, 0, 0], "camera": {"orthographicHeight": 50}}}})");
  EXPECT_NEAR(FillOf(above.still).y, 0.87, 0.03);
  EXPECT_NEAR(above.still.info.world_from_camera[2].y, 1, 1e-6);
}

TEST_F(Studio, FitFollowsAPosedSkin) {
  Commit(Edit()
             .SetNode("camera", {.position = {0, 0, 1}, .camera = Camera{.fit = true}})
             .SetNode("it", {.parts = {{"knee", {.position = {0, 6, 0}}}},
                             .model = Model{Must(scene.Upload(RiggedGltf().Glb()))}}));
  EXPECT_NEAR(FillOf(OnEvent().still).y, 0.86, 0.03);
}

TEST_F(Studio, TheFloorsShadowFollowsItsCastersAndSurvivesATransparentBackground) {
  Apply(R"({"environment": {"background": "white", "floorShadow": {"opacity": 1, "height": 0}},
            "nodes": {"camera": {"position": [0, 0.6, 6], "lookAt": [0, 0, 0], "camera": {"fovDegrees": 20}},
                      "ball": {"position": [0, 1, 0], "mesh": {"sphere": {"radius": 0.5}}}}})");
  const auto alpha = [&] {
    const Sight sight(Must(scene.Render({.shot = {200, 200}, .transparent = true})));
    const glm::uvec2 pixel = sight.PixelOf({});
    return sight.image.At(pixel.x, pixel.y).a / 255.0;
  };
  // A ball hides (radius / distance) squared of the sky from the point under it.
  EXPECT_NEAR(alpha(), 0.25, 0.06);
  const Sight sight = OnEvent(Edit(), {200, 200});
  EXPECT_NEAR(sight.LightAt({}).g, 1 - alpha(), 0.02);
  EXPECT_EQ(sight.NodeAt({}), "");
  Commit(Edit().UpdateNode("ball", {.opacity = 0.5}));
  EXPECT_NEAR(alpha(), 0.125, 0.04);
  Commit(Edit().UpdateNode("ball", {.cast_shadows = false}));
  EXPECT_EQ(alpha(), 0);
}

TEST_F(Studio, AMovingViewIsQuickAndARestingOneIsTheStill) {
  Apply(R"({"look": "studio", "nodes": {"ring": {"opacity": 0.6, "mesh": {"torus": {}}}}})");
  Player exact = Play({.shot = {96, 64}, .stream = {.codecs = {Codec::kRaw}}});
  EXPECT_TRUE(Must(exact.Next()).ToImage() == Render({96, 64}));
  // Of another size, or it might share the exact view's pictures.
  Player lossy = Play({.shot = {64, 64}, .stream = {.codecs = {Codec::kJpeg}, .sharpen = false}});
  while (Must(lossy.Next()).packet().reduced) continue;
  const Packet packet =
      Must(lossy.WaitFor(Commit(Edit().UpdateNode("ring", {.position = {1, 0, 0}})))).packet();
  EXPECT_TRUE(packet.reduced);
  EXPECT_FALSE(Must(lossy.Next()).packet().reduced);
  EXPECT_TRUE(Must(exact.WaitFor(packet.info.position)).ToImage() == Render({96, 64}));
}

TEST_F(Studio, AtHighQualityAPanoramaCastsShadowsAndBounces) {
  const Asset even = Must(scene.Upload(Png(1, {0xffffffff})));
  Commit(Edit().SetScene({.environment = Environment{.panorama = Panorama{even}}}));
  Apply(R"({"materials": {"red": {"baseColor": "red"}},
            "nodes": {"camera": {"position": [0, 1, 6], "lookAt": [0, 0, 0], "camera": {"fovDegrees": 20}},
                      "floor": {"mesh": {"plane": {"size": [9, 9]}}},
                      "ball": {"position": [0, 0.7, 0], "mesh": {"sphere": {"radius": 0.5}, "material": "red"}}}})");
  EXPECT_TRUE(OnEvent().ShowsAt({}, 0xffffff));
  const Shot high{.width = 100, .height = 100, .quality = Quality::kHigh};
  const Sight sight = OnEvent(Edit(), high);
  EXPECT_NEAR(sight.LightAt({}).g, 1 - 0.25 / 0.49, 0.05);
  EXPECT_NEAR(sight.LightAt({}).r, 1, 0.03);
  EXPECT_TRUE(Render(high) == sight.image);
}

}  // namespace
}  // namespace scenecast::test
