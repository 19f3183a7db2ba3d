// Picks, rays, bounds and the marks that show them.

#include "tests/support/optics.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

// On the stage, the pixel (50, 50) is the origin, and 10 more are a metre.
class Picking : public LiveServerTest {
 protected:
  Picking() : LiveServerTest({"--max-pick-history-bytes", "100000"}) {}
  void SetUp() override {
    SetStage();
    Commit(Edit().SetScene({.clock = ClockMode::kManual}));
    view = Must(scene.OpenView({.shot = {100, 100}, .stream = {.codecs = {Codec::kRaw}}}));
  }

  // Returns the number of the frame that shows it.
  uint64_t Show(const Edit& edit) {
    uint64_t number = 0;
    Must(view->WaitFor(Commit(edit), [&](const Packet& packet) {
      number = packet.number;
      return absl::OkStatus();
    }));
    return number;
  }
  std::string NodeAt(uint64_t frame, const glm::dvec2& pixel) {
    return Must(view->Pick(frame, pixel)).node;
  }

  std::optional<View> view;
};

TEST_F(Picking, GivesTheNodeTheInstanceThePointAndTheNormal) {
  const uint64_t frame =
      Show(Edit()
               .SetNode("wall", Card("blue", {0, 0, -5}, 12))
               .UpdateNode("wall", {.layers = 2})
               .SetNode("boxes", {.mesh = Mesh{Box{}},
                                  .instances = Instances{.positions = {0, 0, -0.5, -3, 2, -0.5}}}));
  const Hit front = Must(view->Pick(frame, {22, 28}));
  EXPECT_EQ(front.node, "boxes");
  EXPECT_EQ(front.instance, 1);
  EXPECT_NEAR(glm::distance(*front.point, {-2.8, 2.2, 0}), 0, 1e-3);
  EXPECT_NEAR(front.normal->z, 1, 1e-3);
  const Hit side = Must(view->Pick(frame, {27, 32}));
  EXPECT_NEAR(side.point->x, -2.5, 1e-3);
  EXPECT_NEAR(side.normal->x, 1, 1e-3);
  const Hit behind = Must(view->Pick(frame, {50, 50}, 2));
  EXPECT_EQ(behind.node, "wall");
  EXPECT_EQ(behind.instance, std::nullopt);
  EXPECT_NEAR(behind.distance, 10, 1e-3);
  EXPECT_EQ(Must(view->Pick(0, {1, 1})), Hit());
}

TEST_F(Picking, AgreesWithTheIdImageAtEveryPixel) {
  const uint64_t frame = Show(
      Edit()
          .SetNode("model", {.position = {-2, 0, 0},
                             .model = Model{Must(scene.Upload(RiggedGltf().Glb()))},
                             .animation = Animation{}})
          .SetNode("ring", {.position = {2, 2, 0},
                            .rotation = glm::dquat(1, 0.7, 0, 0),
                            .mesh = Mesh{Torus{1.5, 0.4}}})
          .SetNode("card", {.position = {3, -3, 0}, .scale = {2, 2, 2}, .billboard = Billboard{}})
          .SetNode("line", {.mesh = Mesh{Triangles{.positions = {-4, -3.5, 0, 1, -3.5, 0},
                                                   .topology = Topology::kLines,
                                                   .width = 8}}})
          .Step(0.5));
  const Still still = Must(scene.Render({.shot = {100, 100}, .ids = true, .part_ids = true}));
  std::set<std::string> found;

  for (uint32_t i = 0; i < 400; ++i) {
    const glm::uvec2 pixel = glm::uvec2(i % 20, i / 20) * 5U + 2U;
    const Hit hit = Must(view->Pick(frame, glm::dvec2(pixel) + 0.5));
    found.insert(hit.node);
    EXPECT_EQ(hit.node + (hit.part.empty() ? "" : "/" + hit.part), still.NodeAt(pixel.x, pixel.y))
        << i;
  }
  EXPECT_THAT(found, testing::ElementsAre("", "card", "line", "model", "ring"));
}

TEST_F(Picking, IsOfTheFrameThatWasSeenAndLeavesLaterOnesAlone) {
  const uint64_t first =
      Show(Edit()
               .SetNode("gone", Card("red", {-3, 3, 0}))
               .SetNode("glider", Card("green", {3, 3, 0}))
               .MoveNodes({.ids = {"glider"}, .positions = {3, -3, 0}, .in_seconds = 0.5})
               .SetNode("sparks", {.position = {-3, -3, 0}, .effect = PlayEffect{"fire"}})
               .SetNode("ball", {.mesh = Mesh{Sphere{}, "blue"},
                                 .collider = Collider{Sphere{}},
                                 .body = Body{}}));
  Show(Edit().Step(0.8));
  const uint64_t last = Show(Edit()
                                 .DeleteNode("gone")
                                 .DeleteMaterial("red")
                                 .SetNode("new", Card("green"))
                                 .UpdateNode("camera", {.position = {0.2, 0, 5}}));
  const Image before = Render({100, 100});
  EXPECT_EQ(NodeAt(first, {20, 20}), "gone");
  EXPECT_EQ(NodeAt(first, {80, 20}), "glider");
  EXPECT_EQ(NodeAt(first, {50, 50}), "ball");
  EXPECT_EQ(NodeAt(last, {20, 20}), "");
  EXPECT_EQ(NodeAt(last, {80, 80}), "glider");
  EXPECT_EQ(NodeAt(last, {50, 50}), "new");
  EXPECT_EQ(NodeAt(last, {48, 82}), "ball");
  EXPECT_TRUE(Render({100, 100}) == before);
}

TEST_F(Picking, GoesThroughAnOrthographicInset) {
  Show(Edit().SetNode("card", Card("red", {4, 0, 0})));
  Must(view->Update(
      {.shot = Shot{.width = 100,
                    .height = 100,
                    .insets = {{Area{0, 0, 40, 40},
                                FreeCamera{.position = {4, 0, 9},
                                           .lens = Camera{.orthographic_height = 4}}}}}}));
  const Hit hit = Must(view->Pick(Must(view->Next()).number, {25, 15}));
  EXPECT_NEAR(glm::distance(*hit.point, {4.5, 0.5, 0}), 0, 1e-3);
}

TEST_F(Picking, OutsideTheFrameOrOfAForgottenOneIsRefused) {
  Edit many;
  for (int i = 0; i < 300; ++i) many.SetNode(std::to_string(i), Card("red"));
  const uint64_t frame = Show(many);
  EXPECT_FAILS(view->Pick(frame, {100, 5}), "OUT_OF_RANGE", "within the frame's 100x100");
  EXPECT_FAILS(view->Pick(frame, {NAN, 5}), "NOT_FINITE", "pixel");
  EXPECT_FAILS(view->Pick(frame + 9, {5, 5}), "OUT_OF_RANGE", "the view has sent");
  const uint64_t later = Show(Edit().ClearScene());
  EXPECT_FAILS(view->Pick(frame, {50, 50}), "FRAME_FORGOTTEN", "max_pick_history_bytes");
  EXPECT_EQ(NodeAt(later, {50, 50}), "");
}

TEST_F(Picking, RaysMeetSurfacesAndBoundsHoldThem) {
  Commit(Edit()
             .SetNode("ground",
                      {.position = {1e6, 0, 0}, .layers = 2, .mesh = Mesh{Plane{{2000, 2000}}}})
             .SetNode("crate", {.parent = "ground",
                                .position = {3, 1, 0},
                                .layers = 1,
                                .mesh = Mesh{Box{{2, 2, 4}}}})
             .SetNode("lid", {.parent = "crate", .position = {0, 2, 0}, .mesh = Mesh{Box{}}}));
  const std::vector<RayCast> rays = {
      {{1e6, 1, 0}, {1, 0, 0}},
      {.origin = {1e6 + 3, 90, 0}, .direction = {0, -1, 0}, .layer_mask = 2},
      {{1e6, 1, 0}, {1, 0, 0}, 1.9}};
  const std::vector<Hit> hits = Must(scene.CastRays(rays)).hits;
  EXPECT_EQ(hits.at(0).node, "crate");
  EXPECT_NEAR(hits.at(0).distance, 2, 1e-3);
  EXPECT_NEAR(hits.at(0).normal->x, -1, 1e-3);
  EXPECT_NEAR(hits.at(1).distance, 90, 1e-3);
  EXPECT_EQ(hits.at(2).node, "");
  EXPECT_FAILS(scene.CastRay({}), "INVALID_VALUE", "rays[0].direction");
  EXPECT_FAILS(scene.CastRays(std::vector(65, rays[0])), "OUT_OF_RANGE", "at most 64");
  const WorldBounds bounds = Must(scene.GetBounds("crate"));
  EXPECT_NEAR(
      glm::distance(*bounds.min, {1e6 + 2, 0, -2}) + glm::distance(*bounds.max, {1e6 + 4, 3.5, 2}),
      0, 1e-3);
  EXPECT_NEAR(Must(scene.GetBounds()).max->z, 1000, 0.01);
  EXPECT_FALSE(Must(scene.GetBounds("camera")).min);
  EXPECT_FAILS(scene.GetBounds("crates"), "NODE_NOT_FOUND", "did you mean");
}

TEST_F(Picking, AHighlightOutlinesASubtreeAndCollidersShowAsLines) {
  Commit(Edit()
             .SetNode("group", {})
             .SetNode("card", Card("blue", {}, 4))
             .UpdateNode("card", {.parent = "group"})
             .SetNode("other", Card("blue", {4, 0, 0})));
  const Image lit =
      Render({.width = 100, .height = 100, .nodes = {{"group", {.highlight = Rgb(0xff0000)}}}});
  EXPECT_PIXEL(lit, 30, 50, 0xff0000);
  EXPECT_PIXEL(lit, 50, 50, Srgb({0.1, 0, 0.9}), 2);
  EXPECT_PIXEL(lit, 29, 50, 0);
  EXPECT_PIXEL(lit, 80, 50, 0x0000ff);
  Commit(
      Edit().SetNode("body", {.position = {0.05, 0, -1},
                              .collider = Collider{.shape = Box{{2, 2, 2}}, .offset = {-3, 0, 0}},
                              .body = Body{}}));
  EXPECT_PIXEL(Render({.width = 100, .height = 100, .show_colliders = true}), 10, 50, 0x00ff00);
  EXPECT_PIXEL(Render({100, 100}), 10, 50, 0);
}

}  // namespace

}  // namespace scenecast::test
