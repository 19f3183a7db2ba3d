// Very many nodes and instances, checked one by one.

#include <random>

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Batching : public SightTest {
 protected:
  // Thing number i of a square of them lies in pixel i of a picture of that side.
  static glm::dvec3 PlaceOf(uint32_t i, uint32_t side) {
    const uint32_t row = i / side;
    return {(i % side + 0.5) * 10 / side - 5, 5 - (row + 0.5) * 10 / side, 0};
  }
  static uint32_t ColorOf(uint32_t i) { return (i * 0x9e3779b1U) & 0xffffff; }

  // Each of `count` things has its own colour and, unless they are instances, its own ID.
  void ExpectEach(const Edit& edit, uint32_t count, uint32_t side, bool nodes = true) const {
    Commit(Edit().SetMaterial("white", {.unlit = true}));
    Commit(edit);
    const Sight sight = OnEvent(Edit(), {side, side});
    for (uint32_t i = 0; i < count; ++i) {
      ASSERT_TRUE(Shows(sight.image, i % side, i / side, ColorOf(i), 1));
      ASSERT_EQ(sight.still.NodeAt(i % side, i / side), nodes ? std::to_string(i) : "set");
    }
    EXPECT_LE(Stat("last_frame_draws"), 10);
  }

  // A triangle in XY that covers the middle of a square of that width, and no other's.
  static Triangles Speck(float width) {
    return {{-width / 3, -width / 3, 0, width / 3, -width / 3, 0, 0, width / 3, 0}};
  }
};

TEST_F(Batching, AHundredThousandNodesEachInItsOwnColour) {
  Edit edit;
  for (uint32_t i = 0; i < 100'000; ++i) {
    edit.SetNode(std::to_string(i), {.position = PlaceOf(i, 320),
                                     .tint = Rgb(ColorOf(i)),
                                     .mesh = Mesh{Box{{0.02, 0.02, 1e-3}}, "white"}});
  }
  ExpectEach(edit, 100'000, 320);
}

TEST_F(Batching, FiftyThousandMeshes) {
  Edit edit;
  for (uint32_t i = 0; i < 50'000; ++i) {
    Triangles mesh = Speck(0.04);
    const Color color = Rgb(ColorOf(i));
    // They differ in size too, and only the last triangle of each shows.
    mesh.positions.insert(mesh.positions.begin(), size_t{9} * (i % 5), 0);
    for (size_t k = 0; k < mesh.positions.size(); k += 3)
      mesh.colors.insert(mesh.colors.end(), {color.r, color.g, color.b, 1});
    edit.SetNode(std::to_string(i), {.position = PlaceOf(i, 224), .mesh = Mesh{mesh, "white"}});
  }
  ExpectEach(edit, 50'000, 224);
}

TEST_F(Batching, FiftyThousandMaterials) {
  Edit edit;
  for (uint32_t i = 0; i < 50'000; ++i) {
    const std::string id = std::to_string(i);
    edit.SetMaterial(id, {.base_color = Rgb(ColorOf(i)), .unlit = true})
        .SetNode(id, {.position = PlaceOf(i, 224), .mesh = Mesh{Speck(0.04), id}});
  }
  ExpectEach(edit, 50'000, 224);
}

TEST_F(Batching, AMillionInstances) {
  Instances set;
  for (uint32_t i = 0; i < 1'000'000; ++i) {
    const glm::vec3 at = PlaceOf(i, 1000);
    const Color color = Rgb(ColorOf(i));
    for (const float number : {at.x, at.y, at.z}) set.positions.push_back(number);
    for (const float number : {color.r, color.g, color.b, 1.0F}) set.colors.push_back(number);
  }
  ExpectEach(Edit().SetNode("set", {.mesh = Mesh{Speck(0.01), "white"}, .instances = set}),
             1'000'000, 1000, false);
}

TEST_F(Batching, AnEditUploadsOnlyItsOwnRecord) {
  // So few triangles that they are not sorted by depth, which any move would change.
  Edit edit;
  Instances set;
  for (uint32_t i = 0; i < 3000; ++i) {
    const glm::vec3 at = PlaceOf(i, 60) / 2.0;
    edit.SetNode(std::to_string(i), {.position = glm::dvec3(at), .mesh = Mesh{Quad{}, "red"}});
    set.positions.insert(set.positions.end(), {at.x, at.y, -1});
  }
  Image image = OnEvent(edit.SetNode("set", {.mesh = Mesh{Quad{}, "red"}, .instances = set})).image;
  const auto uploaded_by = [&](const Edit& change) {
    const uint64_t before = Stat("gpu_bytes_uploaded");
    const Image earlier = std::exchange(image, OnEvent(change).image);
    EXPECT_NE(image, earlier);
    return Stat("gpu_bytes_uploaded") - before;
  };
  EXPECT_EQ(uploaded_by(Edit().UpdateNode("1230", {.position = {4, 0, 0}})), 96);
  EXPECT_EQ(uploaded_by(Edit().UpdateMaterial("red", {.base_color = Rgb(0xffff00)})), 96);
  EXPECT_EQ(uploaded_by(Edit().WriteInstances("set", {.first = 1830, .positions = {-4, 0, 0}})),
            96);
  EXPECT_LE(uploaded_by(Edit().UpdateNode("1230", {.position = {20, 0, -20}})), 96 + 8 * 6000)
      << "in another chunk it has another place in the frame's list, but no other record is sent";
}

TEST_F(Batching, InstancesKeepTheirNumbersThroughEveryEdit) {
  const auto colors = [&](const Edit& edit) {
    const Sight sight = OnEvent(edit);
    std::string text;
    for (const double x : {-3, -1, 1, 3}) {
      const glm::uvec4 pixel = sight.image.At(sight.PixelOf({x, 0, 0}).x, 50);
      text += pixel.r > 0 && pixel.g > 0 ? 'w' : pixel.r > 0 ? 'r' : pixel.g > 0 ? 'g' : '-';
    }
    return text;
  };
  const std::vector<uint32_t> second = {1};
  EXPECT_EQ(colors(Edit()
                       .SetMaterial("white", {.unlit = true})
                       .SetNode("set", {.mesh = Mesh{Box{}, "white"},
                                        .instances = Instances{{-3, 0, 0, -1, 0, 0, 1, 0, 0}}})),
            "www-");
  EXPECT_EQ(colors(Edit().RemoveInstances("set", second)), "w-w-");
  EXPECT_EQ(colors(Edit().WriteInstances("set", {.first = 1, .colors = {0, 1, 0, 1, 1, 0, 0, 1}})),
            "w-r-");
  EXPECT_EQ(colors(Edit().WriteInstances("set", {.first = 3, .positions = {3, 0, 0}})), "w-rw");
  EXPECT_EQ(colors(Edit().WriteInstances("set", {.first = 1, .positions = {-1, 0, 0}})), "wgrw");
  EXPECT_EQ(colors(Edit().UpdateNode("set", {.instances = Instances{.visible_count = 2}})), "wg--");
  EXPECT_EQ(colors(Edit().UpdateNode("set", {.position = {2, 0, 0}})), "-wg-");
  EXPECT_EQ(colors(Edit().UpdateNode("set", {.scale = {-1, 1, 1}},
                                     {"position", "instances.visible_count"})),
            "wrgw");
  EXPECT_TRUE(
      OnEvent(Edit(), {.width = 100, .height = 100, .nodes = {{"set", {.material = "blue"}}}})
          .ShowsAt({3, 0, 0}, 0x0000ff));
  EXPECT_EQ(colors(Edit()), "wrgw");
}

TEST_F(Batching, MirroredAndTurnedInstancesAreLitAsNodesAre) {
  Commit(Edit().SetNode(
      "sun", {.look_at = {1, 1, -2}, .light = Light{LightType::kDirectional, Rgb(0xffffff), 3}}));
  for (const Mesh& mesh : {Mesh{Box{}}, Mesh{Sphere{}}}) {
    const Image node = OnEvent(Edit().SetNode("it",
                                              {.position = {1, 1, 0},
                                               .rotation = glm::dquat(3, 1, 2, 0),
                                               .scale = {4, 2, 1},
                                               .mesh = mesh},
                                              {"instances"}))
                           .image;
    const Instances mirrored{{1, 1, 0}, {1, 2, 0, 3}, {-4, 2, 1}};
    const Image instance =
        OnEvent(Edit().SetNode("it", {.instances = mirrored}, {"position", "rotation", "scale"}))
            .image;
    EXPECT_GT(node.At(54, 38).r + node.At(66, 38).r, 50);
    for (uint32_t x = 52; x < 68; ++x)
      EXPECT_PIXEL(instance, x, 40, node.At(x, 40).r * 0x010101, 2);
  }
}

TEST_F(Batching, TenThousandKilometresOutThereIsNoJitter) {
  const auto picture = [&](const glm::dvec3& far, double slide) {
    return OnEvent(Edit()
                       .SetNode("camera", {.position = far + glm::dvec3(slide, 0.004, 0.005),
                                           .look_at = far + glm::dvec3(slide, 0, 0),
                                           .camera = Camera{.near = 1e-4}})
                       .SetNode("grain", {.position = far + glm::dvec3(0.00213, 0, 0),
                                          .mesh = Mesh{Box{glm::dvec3(0.00107)}, "red"}})
                       .SetNode("set", {.position = far,
                                        .mesh = Mesh{Box{glm::dvec3(0.00107)}, "green"},
                                        .instances = Instances{{-0.00213, 0, 0}},
                                        .ground_shadow = GroundShadow{.floor = far.y - 0.0006}})
                       .SetScene({.environment = Environment{Rgb(0xffffff)}}))
        .image;
  };
  for (int step = 0; step < 6; ++step) {
    const Image near = picture({}, step * 1.7e-4);
    const Image far = picture({1e7, -1e7, 1e7 + 0.3}, step * 1.7e-4);
    EXPECT_GT(std::ranges::count(near.rgba, 0), 200);
    for (size_t i = 0; i < near.rgba.size(); ++i) ASSERT_NEAR(near.rgba[i], far.rgba[i], 1) << step;
  }
}

TEST_F(Batching, WhatIsOutOfViewIsNotDrawnUnlessItsShadowMayShow) {
  Edit edit = LookFrom({0, 5, 0});
  for (int i = 0; i < 1000; ++i)
    edit.SetNode(std::to_string(i), {.position = {20 + i, 0, 0}, .mesh = Mesh{Box{}}});
  edit.SetNode("floor", {.mesh = Mesh{Plane{{10, 10}}}})
      .SetNode("cloud", {.position = {-10, 10, 0}, .mesh = Mesh{Box{{3, 3, 3}}}})
      .SetNode("sun", {.look_at = {1, -1, 0}, .light = Light{LightType::kDirectional}});
  EXPECT_FALSE(OnEvent(edit).ShowsAt({}, 0));
  EXPECT_EQ(Stat("last_frame_pieces"), 1);
  EXPECT_TRUE(
      OnEvent(Edit().UpdateNode("sun", {.light = Light{.cast_shadows = true}})).ShowsAt({}, 0));
  EXPECT_EQ(Stat("last_frame_pieces"), 1) << "the cloud is only in the shadow map";
}

TEST_F(Batching, AThinSlabCastsAShadowOnSlopingGround) {
  const Sight sight = OnEvent(
      LookFrom({0, 8, 0})
          .SetNode("slope", {.rotation = glm::angleAxis(0.2, glm::dvec3(1, 0, 0)),
                             .mesh = Mesh{Plane{{20, 20}}}})
          .SetNode("slab", {.position = {-3, 1.5, 0}, .mesh = Mesh{Box{{2, 0.1, 2}}}})
          .SetNode("sun", {.look_at = {2, -1, 0},
                           .light = Light{.type = LightType::kDirectional, .cast_shadows = true}}));
  EXPECT_TRUE(sight.ShowsAt({}, 0));
  EXPECT_FALSE(sight.ShowsAt({3, 0, 0}, 0));
}

TEST_F(Batching, UnusedVerticesDoNotOverflowTheirNumbers) {
  Triangles mesh = Speck(0.04);
  mesh.positions.resize(size_t{3} * 150'000);
  mesh.indices = {0, 1, 2};
  Instances set;
  for (uint32_t i = 0; i < 40'000; ++i) {
    const glm::vec3 at = PlaceOf(i, 200);
    set.positions.insert(set.positions.end(), {at.x, at.y, 0});
  }
  // Its bounds are those of the vertices that it uses.
  const Sight sight =
      OnEvent(Edit().SetNode("set", {.mesh = Mesh{mesh}, .instances = set}), {200, 200});
  EXPECT_EQ(std::ranges::count(sight.still.ids, 1), 40'000);
}

TEST_F(Batching, RandomEditsOfEveryKindDrawAsAFreshSceneDoes) {
  std::mt19937 random(7);
  const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
  const auto whole = [&] { return static_cast<float>(below(5)) - 2; };
  const auto pick = [&](const std::string& prefix) { return prefix + std::to_string(below(5)); };
  const Texture texture = TextureOf(Png(2, {0xff0000ff, 0x00ff0080, 0x0000ff00, 0xffffffff}));
  Commit(LookFrom({1, 3, 5})
             .SetNode("sun", {.light = Light{LightType::kDirectional}})
             .SetNode("floor", {.position = {0, -2.5, 0}, .mesh = Mesh{Plane{{20, 20}}}}));
  for (int i = 0; i < 5; ++i) Commit(Edit().SetMaterial("m" + std::to_string(i), {.unlit = true}));
  // Whole numbers make many exact ties.
  const std::vector<std::function<Edit()>> edits = {
      [&] { return Edit().DeleteSubtree(pick("n")); },
      [&] {
        return Edit().SetNode(
            pick("n"), {.position = {whole(), whole(), whole()}, .mesh = Mesh{Box{}, pick("m")}});
      },
      [&] {
        return Edit().SetNode(pick("n"),
                              {.parent = below(2) == 0 ? pick("n") : "", .visible = below(4) != 0});
      },
      [&] {
        return Edit().SetNode(pick("n"), {.tint = Rgb(random()),
                                          .opacity = 1 - static_cast<float>(below(2)) / 2,
                                          .draw_group = below(4) / 3});
      },
      [&] {
        return Edit().SetNode(pick("n"), {.billboard = Billboard{{2, 2}, pick("m")}}, {"mesh"});
      },
      [&] {
        return Edit().SetNode(pick("n"), {.decal = Decal{{3, 9, 3}, pick("m")}});
      },
      [&] {
        return Edit().SetNode(
            pick("n"), {.instances = Instances{{0, 0, 0, whole(), 0, whole(), 1, whole(), 0}}});
      },
      [&] {
        return Edit().SetNode(pick("n"), {.instances = Instances{.visible_count = below(5)}});
      },
      [&] {
        return Edit().WriteInstances(pick("n"),
                                     {.first = below(4), .positions = {whole(), whole(), whole()}});
      },
      [&] { return Edit().RemoveInstances(pick("n"), std::vector{below(3)}); },
      [&] {
        return Edit().SetNode(
            pick("n"), {.ground_shadow = GroundShadow{.floor = -2.5, .aim = "sun", .offset = 1}});
      },
      [&] {
        return Edit().SetScene(
            {.environment = Environment{.ground_shadow = GroundShadow{.enabled = below(2) == 0}}});
      },
      [&] {
        return Edit().UpdateNode("sun", {.look_at = {whole(), -3, whole()}});
      },
      [&] {
        return Edit().SetMaterial(pick("m"), {.base_color = Rgb(random())}, {"base_color_texture"});
      },
      [&] { return Edit().SetMaterial(pick("m"), {.base_color_texture = texture}); }};
  for (int round = 0; round < 120; ++round) {
    for (int i = 0; i < 4; ++i) scene.Commit(edits[below(edits.size())]()).IgnoreError();
    const Sight sight = OnEvent();
    const RemoteScene fresh = Must(client.CreateScene("fresh"));
    const Sight wanted(Must(fresh.Render(
        {.shot = {100, 100}, .edit = Edit().SetScene(Must(scene.Read()).scene), .ids = true})));
    ASSERT_TRUE(wanted.image == sight.image && wanted.still.ids == sight.still.ids) << round;
    ASSERT_OK(client.DeleteScene("fresh"));
  }
  EXPECT_GT(Must(scene.Info()).position.revision, 300);
}

}  // namespace

}  // namespace scenecast::test
