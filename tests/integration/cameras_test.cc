// Aiming, insets, camera textures, labels and overlays.

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using Cameras = SightTest;

TEST_F(Cameras, UpAndBasisAimThemEvenAtThePoles) {
  const auto axes = [&](const Node& node) {
    return glm::dmat3(OnEvent(Edit().UpdateNode("camera", node)).still.info.world_from_camera);
  };
  EXPECT_AT(axes({.look_at = {0, 0, 0}, .up = {3, 0, 3}})[1], 1, 0, 0);
  EXPECT_AT(axes({.look_at = {0, -1, 5}, .up = {1, 0, 0}})[1], 1, 0, 0);
  EXPECT_AT(axes({.look_at = {0, -1, 5}, .up = {0, 1, 0}})[2], 0, 1, 0);
  EXPECT_AT(axes({.basis = Basis{.up = {0, 0, 2}, .right = {1, 0, 0}}})[2], 0, -1, 0);
  EXPECT_AT(axes({.basis = Basis{.forward = {0, 1, 0}, .right = {1, 1, 0}}})[1], 0, 0, 1);
  const auto set = [&](const Node& node) {
    return scene.Commit(Edit().UpdateNode("camera", node));
  };
  EXPECT_FAILS(set({.basis = Basis{{0, 1, 0}, {0, 2, 0}}}), "INVALID_VALUE", "along one line");
  EXPECT_FAILS(set({.basis = Basis{{0, 0, -1}, {0, 1, 0}, {-1, 0, 0}}}), "INVALID_VALUE",
               "mirrored");
  EXPECT_FAILS(set({.up = {0, 1, 0}}), "INVALID_VALUE", "needs look_at");
  EXPECT_FAILS(set({.look_at = {0, 0, 5}}), "INVALID_VALUE", "equals the position");
  EXPECT_FAILS(set({.camera = Camera{.near = 0}}), "OUT_OF_RANGE", "near is 0");
  EXPECT_FAILS(scene.Render({.shot = {.width = 8,
                                      .height = 8,
                                      .viewpoint = "camera",
                                      .controller = Controller{.node = "camera"}}}),
               "INVALID_VALUE", "cannot follow itself");
  EXPECT_FAILS(
      scene.Render({.shot = {.width = 8, .height = 8, .controller = Controller{.node = "camera"}}}),
      "INVALID_VALUE", "cannot follow itself");
}

TEST_F(Cameras, ShakeAndFadeStartWhenTheyAreWritten) {
  Commit(Edit().SetScene({.clock = ClockMode::kManual}).Step(7).SetNode("card", Card("red")));
  const Sight start = OnEvent(Edit().UpdateNode(
      "camera", {.camera = Camera{.shake = Shake{.degrees = 0, .metres = 0.5, .seconds = 2},
                                  .fade = Fade{.color = Rgb(0x0000ff), .seconds = 2}}}));
  EXPECT_TRUE(start.ShowsAt({}, 0xff0000));
  const Sight later = OnEvent(Edit().Step(0.5).UpdateNode("camera", {.camera = Camera{.far = 99}}));
  EXPECT_TRUE(later.ShowsAt({}, Srgb({0.75, 0, 0.25})));
  EXPECT_NEAR(glm::distance(later.eye(), start.eye()), 0.15, 0.14);
  const Sight end = OnEvent(Edit().Step(1.5));
  EXPECT_TRUE(end.ShowsAt({}, 0x0000ff));
  EXPECT_EQ(end.eye(), start.eye());
}

TEST_F(Cameras, InsetsShareAFrameWithTheirDepthAndIds) {
  const FreeCamera above{.position = {9, 0, 3}, .lens = Camera{.orthographic_height = 4}};
  Shot shot{.width = 200,
            .height = 100,
            .area = Area{0, 0, 100, 100},
            .insets = {{Area{120, 10, 40, 40}, above}}};
  const Sight sight =
      OnEvent(Edit().SetNode("a", Card("red")).SetNode("b", Card("green", {9, 1, 0})), shot);
  EXPECT_PIXEL(sight.image, 50, 50, 0xff0000);
  EXPECT_PIXEL(sight.image, 140, 20, 0x00ff00);
  EXPECT_PIXEL(sight.image, 140, 40, 0);
  EXPECT_EQ(sight.still.NodeAt(50, 50) + sight.still.NodeAt(140, 20), "ab");
  EXPECT_NEAR(sight.still.depth[20 * 200 + 140], 3, 1e-4);
  const Projection& inset = sight.still.info.insets.at(0);
  EXPECT_AT(inset.ToScreen({9, 1, 0}).value(), 140, 20, 3);
  EXPECT_AT(inset.RayAt({140, 20}).origin, 9, 1, 3);
  EXPECT_AT(sight.still.info.projection().RayAt({100, 50}).direction * std::sqrt(2.0), 1, 0, -1);
  EXPECT_FALSE(inset.ToScreen({9, 1, 4}).has_value());
  shot.insets[0].area->x = 161;
  EXPECT_FAILS(scene.Render({.shot = shot}), "OUT_OF_RANGE", "insets[0].area reaches outside");
}

TEST_F(Cameras, ATextureShowsACameraThatMaySeeItself) {
  Commit(Edit().SetNode("subject", Card("red", {-3, 3, 0}, 3)));
  const Sight sight = SeeWith(R"({"environment": {"background": "#00f"},
      "materials": {"screen": {"unlit": true, "baseColorTexture": {"camera": "camera"}}},
      "nodes": {"monitor": {"position": [2, -2, 0], "scale": [5, 5, 1], "mesh": {"quad": {}, "material": "screen"}}}})");
  EXPECT_TRUE(sight.ShowsAt({0.5, -0.5, 0}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({3.5, -0.5, 0}, 0x0000ff));
  EXPECT_TRUE(sight.ShowsAt({3, -3, 0}, 0));
  EXPECT_TRUE(OnEvent().image == sight.image);
  EXPECT_TRUE(OnEvent(Edit().UpdateMaterial("red", {.base_color = Rgb(0x00ff00)}))
                  .ShowsAt({0.5, -0.5, 0}, 0x00ff00));
  EXPECT_FAILS(scene.Commit(Edit().DeleteNode("camera")), "IN_USE", "material \"screen\"");
}

// The columns and rows, from the first to the one after the last, that have a mostly green pixel.
glm::uvec4 GreenBox(const Image& image) {
  glm::uvec4 box(image.width, image.height, 0, 0);
  for (uint32_t i = 0; i < image.width * image.height; ++i) {
    const glm::uvec2 pixel(i % image.width, i / image.width);
    if (image.rgba[size_t{4} * i + 1] > 187)
      box = {glm::min(glm::uvec2(box), pixel), glm::max(glm::uvec2(box.z, box.w), pixel + 1U)};
  }
  return box;
}

TEST_F(Cameras, OverlaysArePlacedAndUntouchedByFogAndEffects) {
  Apply(
      R"({"environment": {"fog": {"density": 9, "color": "#f00"}}, "nodes": {"camera": {"camera": {"post": {"exposure": -5, "grain": 0.01}}},
      "panel": {"overlay": {"anchor": [1, 1], "offset": [-5, -10], "size": [0, 20], "stretch": [0.5, 0], "background": "#0f0", "cornerRadius": 6}},
      "under": {"overlay": {"stretch": [1, 1], "background": "#00f", "order": -1}, "opacity": 0.5}}})");
  const Image image = Render({100, 100});
  EXPECT_EQ(GreenBox(image), glm::uvec4(45, 70, 95, 90));
  EXPECT_PIXEL(image, 60, 80, 0x00ff00, 0);
  EXPECT_PIXEL(image, 45, 70, Srgb({0, 0, 0.5}), 3);
  const Image own = Render(
      {.width = 100,
       .height = 100,
       .overlays = {{"logo", {.offset = {60, 80}, .image = Must(scene.Upload(FourColorPng()))}}}});
  EXPECT_PIXEL(own, 60, 80, 0xff0000, 0);
  EXPECT_PIXEL(own, 61, 81, 0xffffff, 0);
  EXPECT_TRUE(Render({100, 100}) == image);
}

TEST_F(Cameras, TextIsShapedWrappedAndOutlined) {
  const auto box = [&](Text text) {
    text.size = 40;
    text.color = text.color.value_or(Rgb(0x00ff00));
    return GreenBox(Render(
        {.width = 200, .height = 200, .overlays = {{"t", {.offset = {10, 10}, .text = text}}}}));
  };
  // DejaVu's capitals are 0.73 em tall, and its lines 1.16 em apart.
  const glm::uvec4 h = box({"H"});
  EXPECT_EQ(h.w - h.y, 29);
  EXPECT_EQ(box({"\u041d"}), h) << "Cyrillic";
  EXPECT_EQ(box({"E\u0301"}), box({"\u00c9"}));
  const auto shown = [&](const std::string& content) {
    return Render({.width = 200, .height = 50, .overlays = {{"t", {.text = Text{content}}}}});
  };
  EXPECT_TRUE(shown("\u05d0 123") == shown("123 \u200e\u05d0"))
      << "digits keep their order in Hebrew";
  EXPECT_NEAR(box({.content = "H H", .wrap_width = 50}).w, h.w + 46.6, 1);
  EXPECT_GT(
      box({.content = "\nH", .color = Rgb(0), .outline = 3, .outline_color = Rgb(0x00ff00)}).z,
      h.z + 2);
  EXPECT_FAILS(scene.Commit(Edit().SetNode(
                   "t", {.label = Label{Text{.font = Must(scene.Upload("OTTO and no more"))}}})),
               "INVALID_ASSET", "not a TrueType or OpenType");
}

TEST_F(Cameras, ALabelFollowsItsNodeAndHidesBehindSurfaces) {
  Apply(
      R"({"nodes": {"tag": {"position": [2, 1, 0], "label": {"text": {"content": "H", "color": "#0f0"}, "pivot": [0.5, 0.5], "height": 2}}}})");
  const glm::uvec4 near = GreenBox(Render({100, 100}));
  EXPECT_NEAR((near.x + near.z) / 2.0, 70, 1);
  EXPECT_NEAR(near.w - near.y, 14.6, 1);
  const glm::uvec4 far =
      GreenBox(OnEvent(Edit().UpdateNode("tag", {.position = {4, 2, -5}})).image);
  EXPECT_NEAR(far.w - far.y, 7.3, 1);
  EXPECT_EQ(GreenBox(OnEvent(Edit().SetNode("wall", Card("red", {}, 20))).image).z, 0);
  EXPECT_EQ(
      GreenBox(OnEvent(Edit().UpdateNode("tag", {.label = Label{.depth_test = false}})).image),
      far);
}

}  // namespace
}  // namespace scenecast::test
