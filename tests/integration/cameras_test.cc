// Aiming, controllers, insets, camera textures, labels and overlays.

#include "tests/support/optics.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

#define EXPECT_AT(point, ...) \
  EXPECT_LT(glm::distance(glm::dvec3(point), glm::dvec3(__VA_ARGS__)), 1e-3)

using Cameras = SightTest;

TEST_F(Cameras, UpAndBasisAimThemEvenAtThePoles) {
  const auto axes = [&](const Node& node) {
    return glm::dmat3(See(Edit().UpdateNode("camera", node)).still.info.world_from_camera);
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
  const Sight start = See(Edit().UpdateNode(
      "camera", {.camera = Camera{.shake = Shake{.degrees = 0, .metres = 0.5, .seconds = 2},
                                  .fade = Fade{.color = Rgb(0x0000ff), .seconds = 2}}}));
  EXPECT_TRUE(start.ShowsAt({}, 0xff0000));
  const Sight later = See(Edit().Step(0.5).UpdateNode("camera", {.camera = Camera{.far = 99}}));
  EXPECT_TRUE(later.ShowsAt({}, Srgb({0.75, 0, 0.25})));
  EXPECT_NEAR(glm::distance(later.eye(), start.eye()), 0.15, 0.14);
  const Sight end = See(Edit().Step(1.5));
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
      See(Edit().SetNode("a", Card("red")).SetNode("b", Card("green", {9, 1, 0})), shot);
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
  EXPECT_TRUE(See().image == sight.image);
  EXPECT_TRUE(See(Edit().UpdateMaterial("red", {.base_color = Rgb(0x00ff00)}))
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
  const glm::uvec4 far = GreenBox(See(Edit().UpdateNode("tag", {.position = {4, 2, -5}})).image);
  EXPECT_NEAR(far.w - far.y, 7.3, 1);
  EXPECT_EQ(GreenBox(See(Edit().SetNode("wall", Card("red", {}, 20))).image).z, 0);
  EXPECT_EQ(GreenBox(See(Edit().UpdateNode("tag", {.label = Label{.depth_test = false}})).image),
            far);
}

// The camera starts at (0, 0, 5).
class Controllers : public SightTest {
 protected:
  void Open(const Controller& controller) {
    view = Must(scene.OpenView({.shot = {.width = 20, .height = 20, .controller = controller},
                                .stream = {.codecs = {Codec::kRaw}}}));
    info = Must(view->Next()).info;
  }
  // Returns where the camera is in the frame that includes the input.
  glm::dvec3 Send(const CameraInput& input) {
    const uint64_t sequence = Must(view->Update({.input = input}));
    Packet packet;
    while (packet.input_sequence < sequence) packet = Must(view->Next());
    info = packet.info;
    return info.world_from_camera[3];
  }
  // Where it is in each frame until it is at `end`, where it must stop.
  std::vector<glm::dvec3> PathTo(const glm::dvec3& end) {
    std::vector<glm::dvec3> path = {info.world_from_camera[3]};
    while (glm::distance(path.back(), end) > 1e-6)
      path.emplace_back(Must(view->Next()).info.world_from_camera[3]);
    EXPECT_TRUE(GoesQuiet(*view));
    return path;
  }

  std::optional<View> view;
  FrameInfo info;
};

TEST_F(Controllers, AnOrbitTurnsPansAndZoomsWithinItsLimits) {
  Open({.target = {0, 0, 0}, .min_distance = 2, .turn_speed = 2});
  EXPECT_AT(Send({.pan = {0.1, 0}}), -1, 0, 5);
  EXPECT_AT(Send({.turn = {0.25, 0}}), -6, 0, 0);
  EXPECT_AT(Send({.turn = {0, 9}}), -1, 5, 0);
  EXPECT_AT(Send({.turn = {0, -0.25}}), -6, 0, 0) << "it keeps its heading at the pole";
  const Ray ray = info.projection().RayAt({15, 4});
  const glm::dvec3 held = ray.origin + ray.direction * (5 / ray.direction.x);
  Send({.zoom = 50, .cursor = {0.75, 0.2}});
  EXPECT_AT(info.projection().ToScreen(held).value(), 15, 4, 2);
  Must(view->Update({.input = CameraInput{.roll_degrees = 5}}));
  EXPECT_FAILS(view->Next(), "INVALID_VALUE", "locks its roll");
  EXPECT_EQ(Must(scene.Info()).position.revision, info.position.revision);
}

TEST_F(Controllers, InertiaSpreadsAnInputOverFrames) {
  Open({.target = {0, 0, 0}, .inertia_seconds = 0.1});
  EXPECT_GT(Send({.turn = {0.5, 0}}).z, 4);
  for (const glm::dvec3& eye : PathTo({-5, 0, 0})) EXPECT_NEAR(glm::length(eye), 5, 1e-6);
}

TEST_F(Controllers, FlyingTurnsInPlaceRollsAndMovesUntilToldToStop) {
  Open({.mode = ControllerMode::kFly, .move_speed = 20, .lock_roll = false});
  EXPECT_AT(Send({.turn = {0.5, 0}}), 0, 0, 5);
  Send({.roll_degrees = 90});
  EXPECT_AT(info.world_from_camera[0], 0, 1, 0);
  Send({.move = {0, 0, -1}});
  while (Must(view->Next()).info.world_from_camera[3].x < 2) {
  }
  const glm::dvec3 end = Send({.move = {0, 0, 0}});
  EXPECT_AT(end, end.x, 0, 5);
  EXPECT_EQ(PathTo(end).size(), 1);
}

TEST_F(Controllers, AFollowerIsWithItsNodeInTheSameFrame) {
  Commit(Edit().SetNode("car", {}));
  Open({.node = "car", .turn_with_node = true, .distance = 2});
  EXPECT_AT(info.world_from_camera[3], 0, 0, 2);
  Commit(Edit().UpdateNode("car", {.position = {10, 0, 0}, .look_at = {11, 0, 0}}));
  EXPECT_AT(Must(view->Next()).info.world_from_camera[3], 8, 0, 0);
}

TEST_F(Controllers, AGlobeIsDraggedOverItsPoleAndFlownAlongAGreatCircle) {
  Open({.mode = ControllerMode::kGlobe, .radius = 4});
  // The picture is 2 metres high at the ground.
  EXPECT_AT(Send({.pan = {0, glm::pi<double>()}}), 0, 5, 0);
  EXPECT_AT(Send({.pan = {0, glm::pi<double>()}}), 0, 0, -5);
  Send({.fly_to = FlyTo{.target = {9, 0, 0}, .distance = 2, .seconds = 0.5}});
  double highest = 0;
  for (const glm::dvec3& eye : PathTo({6, 0, 0})) {
    EXPECT_NEAR(eye.y, 0, 1e-6);
    highest = std::max(highest, glm::length(eye));
  }
  EXPECT_GT(highest, 6);
}

using Steering = RestartableServerTest;

TEST_F(Steering, AControllerKeepsItsPlaceThroughAResizeAndARestart) {
  const RemoteScene scene = Enter();
  Shot shot{.width = 20,
            .height = 20,
            .viewpoint = FreeCamera{.position = {0, 0, 5}},
            .controller = Controller{.target = {0, 0, 0}}};
  View view = Must(scene.OpenView({.shot = shot, .stream = {.codecs = {Codec::kRaw}}}));
  const auto after = [&](const ViewChange& change) {
    const uint64_t sequence = Must(view.Update(change));
    Packet packet;
    while (packet.input_sequence < sequence) packet = Must(view.Next());
    return packet.info.world_from_camera[3];
  };
  after({.input = CameraInput{.turn = {0.5, 0}}});
  shot.width = 30;
  EXPECT_AT(after({.shot = shot}), -5, 0, 0);
  Restart(SIGKILL);
  EXPECT_AT(after({.input = CameraInput{.turn = {0.5, 0}}}), 0, 0, -5);
}

}  // namespace

}  // namespace scenecast::test
