// Sections, snapping and technical styles.

#include <scenecast/review.h>

#include "tests/support/parts_test.h"

namespace scenecast::test {
namespace {

using Sections = PartsTest;
using Snapping = PartsTest;
using Styles = PartsTest;

// The stage has no lights, so it gets the default ones.
constexpr int kCapShading = 30;

Section FrontCutAt(double z) { return {glm::dvec3(0, 0, z), glm::dvec3(0, 0, 1), Rgb(0xff0000)}; }

TEST_F(Sections, APlaneLeavesACapThatDepthAndPicksMeet) {
  const Shot shot{.sections = {FrontCutAt(-0.5)}};
  const Sight sight = See(shot);
  EXPECT_TRUE(sight.ShowsAt({0, 0, -0.5}, 0xff0000, kCapShading));
  EXPECT_NEAR(sight.still.depth[50 * 100 + 50], 5.5, 1e-3);
  View view = Open(shot);
  const Hit hit = Must(view.Pick(Must(view.Next()).number, {50, 50}));
  EXPECT_EQ(NameOf(hit), "m/middle");
  EXPECT_AT(*hit.point, 0, 0, -0.5);
  EXPECT_EQ(See({.sections = {FrontCutAt(-2.5)}}).NodeAt(kMiddle), "");
}

TEST_F(Sections, ACapHasTheHolesOfItsSolidAndAnOpenMeshHasNone) {
  Apply(R"({"nodes": {"m": {"visible": false},
    "ring": {"rotation": [1, 0, 0, 1], "mesh": {"torus": {"radius": 2, "tubeRadius": 0.5}, "material": "green"}},
    "sheet": {"position": [0, 4, 0], "mesh": {"plane": {}, "material": "blue"}}}})");
  const Sight sight = See({.sections = {FrontCutAt(0)}});
  EXPECT_TRUE(sight.ShowsAt({2, 0, 0}, 0xff0000, kCapShading));
  EXPECT_TRUE(sight.ShowsAt({0, 0, 0}, 0));
  EXPECT_TRUE(sight.ShowsAt({0, 3.3, 0}, 0));
}

TEST_F(Sections, ABoxKeepsItsInsideAndACameraCanHaveOne) {
  const SectionBox box{glm::dvec3(2, 0, -1), glm::dvec3(4, 1, 1), {}, Rgb(0x0000ff)};
  const Sight sight = See({.section_box = box});
  EXPECT_TRUE(sight.ShowsAt({0.5, 0, -0.5}, 0x0000ff, kCapShading));
  EXPECT_TRUE(sight.ShowsAt({3, 0, -0.5}, 0x0000ff, kCapShading));
  EXPECT_TRUE(sight.ShowsAt({-0.5, 0, -0.5}, 0));
  EXPECT_TRUE(sight.ShowsAt({0.5, 0.8, -0.5}, 0));
  Commit(Edit().UpdateNode("camera", {.camera = Camera{.section_box = box}}));
  EXPECT_TRUE(See().still.data == sight.still.data);
}

TEST_F(Sections, WhatIsCutAwayCastsNoShadow) {
  Apply(R"({"materials": {"matte": {}}, "nodes": {"m": {"visible": false},
    "sun": {"position": [1, 0, 1], "lookAt": [0, 0, 0], "light": {"type": "directional", "castShadows": true}},
    "wall": {"mesh": {"box": {"size": [10, 10, 0.1]}, "material": "matte"}},
    "post": {"position": [2, 0, 2], "mesh": {"box": {"size": [1, 6, 0.2]}, "material": "matte"}}}})");
  const Sight whole = See();
  const Sight cut = See({.sections = {{glm::dvec3(0, 0, 2), glm::dvec3(0, 1, 4)}}});
  const double lit = whole.LightAt({-3, 2, 0}).g;
  EXPECT_LT(whole.LightAt({0, 2, 0}).g, 0.7 * lit);
  EXPECT_NEAR(cut.LightAt({0, 2, 0}).g, lit, 0.02);
  EXPECT_LT(cut.LightAt({0, -2, 0}).g, 0.7 * lit);
}

TEST_F(Sections, AGroundShadowEndsAtTheCutAndGoesWithItsCaster) {
  Apply(R"({"environment": {"background": "#ffffff"}, "nodes": {"m": {"visible": false},
    "ball": {"position": [0, 0, 3], "mesh": {"sphere": {"radius": 0.2}},
             "groundShadow": {"scale": 15, "opacity": 1, "fadeHeight": 1000, "groundNormal": [0, 0, 1],
                              "groundPoint": [0, 0, 0]}}}})");
  EXPECT_LT(See().LightAt({1.4, 0, 0}).g, 0.1);
  const Sight halved = See({.sections = {{glm::dvec3(0), glm::dvec3(1, 0, 0)}}});
  EXPECT_LT(halved.LightAt({-1.4, 0, 0}).g, 0.1);
  EXPECT_TRUE(halved.ShowsAt({1.4, 0, 0}, 0xffffff));
  EXPECT_TRUE(See({.sections = {FrontCutAt(1)}}).ShowsAt({-1.4, 0, 0}, 0xffffff));
}

TEST_F(Sections, CapsAndCutoutsAreOpaqueInATransparentStill) {
  Apply(R"({"materials": {"leaf": {"baseColor": "#204020", "alphaMode": "mask"}},
    "nodes": {"leaf": {"position": [0, 3, -1], "mesh": {"box": {}, "material": "leaf"}}}})");
  for (const Shot& shot :
       {Shot(), Shot{.sections = {{glm::dvec3(0, 0, -1), glm::dvec3(0, 0, 1)}}}}) {
    const Sight sight(Must(scene.Render({.shot = Sized(shot), .transparent = true})));
    for (const glm::dvec3& point : {kMiddle, glm::dvec3(0, 3, -1)})
      EXPECT_EQ(sight.image.At(sight.PixelOf(point).x, sight.PixelOf(point).y).a, 255);
  }
}

TEST_F(Sections, BadOnesAreRefused) {
  EXPECT_FAILS(Refusal({.sections = {Section{}}}), "INVALID_VALUE", "normal");
  EXPECT_FAILS(Refusal({.sections = std::vector(7, FrontCutAt(0))}), "OUT_OF_RANGE", "at most 6");
  EXPECT_FAILS(Refusal({.section_box = SectionBox{}}), "INVALID_VALUE", "size");
}

TEST_F(Snapping, FindsCornersAndCreasesExactlyAndPassesOverDiagonals) {
  View view = Open();
  const uint64_t frame = Must(view.Next()).number;
  const Hit corner = Must(view.Snap(frame, {61.5, 38.5}, 4));
  EXPECT_EQ(corner.snap, Snap::kVertex);
  EXPECT_LT(glm::distance(*corner.point, glm::dvec3(1, 1, 0)), 1e-12);
  const Hit edge = Must(view.Snap(frame, {52, 42}, 4));
  EXPECT_EQ(edge.snap, Snap::kEdge);
  EXPECT_NEAR(edge.point->y, 1, 1e-12);
  EXPECT_NEAR(glm::distance(*edge.edge_start, *edge.edge_end), 2, 1e-12);
  EXPECT_EQ(Must(view.Snap(frame, {51, 50}, 4)).snap, Snap::kSurface);
  EXPECT_DOUBLE_EQ(AngleDegrees({1, 1, 0}, {0, 0, 0}, {5, 0, 0}), 45);
}

TEST_F(Snapping, FindsTheCornerOfASectionAndNothingHidden) {
  View view = Open({.sections = {FrontCutAt(-1)}});
  const Packet packet = Must(view.Next());
  const glm::dvec2 pixel = *packet.info.projection().ToScreen({1, 1, -1});
  const Hit corner = Must(view.Snap(packet.number, pixel + glm::dvec2(-1.5, 1.5), 4));
  EXPECT_EQ(corner.snap, Snap::kVertex);
  EXPECT_AT(*corner.point, 1, 1, -1);
  View whole = Open();
  const glm::dvec2 behind = *packet.info.projection().ToScreen({1, 1, -2});
  EXPECT_EQ(Must(whole.Snap(Must(whole.Next()).number, behind, 1.5)).snap, Snap::kSurface);
}

TEST_F(Snapping, PassesOverTheFarCornerOfAThinWall) {
  Commit(Edit().SetPart("m", "left", {.scale = glm::dvec3(1, 1, 0.1)}));
  const Shot cut{.sections = {FrontCutAt(-0.95)}};
  for (const auto& [shot, front] : {std::pair(Shot(), -0.9), std::pair(cut, -0.95)}) {
    View view = Open(shot);
    const uint64_t frame = Must(view.Next()).number;
    EXPECT_AT(*Must(view.Snap(frame, {56.5, 43.5}, 4)).point, 1, 1, front);
    EXPECT_NEAR(Must(view.Snap(frame, {56.5, 50}, 4)).point->z, front, 1e-6);
  }
}

TEST_F(Styles, DrawEdgesWiresAndInsidesWithoutChangingDepth) {
  Commit(Edit().SetNode("inside", Card("red", {0, 0, -1}, 1)));
  const auto reds = [](const Sight& sight) {
    std::vector<uint32_t> places;
    for (uint32_t x = 35; x < 66; ++x) {
      if (sight.image.At(x, 44).r > sight.image.At(x, 44).g + 60) places.push_back(x);
    }
    return places;
  };
  const Sight plain = See();
  const Sight edges = See({.style = Style{.edges = true, .color = Rgb(0xff0000)}});
  EXPECT_THAT(reds(edges), testing::Contains(testing::AnyOf(39, 40)));
  EXPECT_THAT(reds(edges), testing::Each(testing::AnyOf(testing::Lt(42), testing::Gt(57))));
  EXPECT_GT(reds(See({.style = Style{.outlines = true, .color = Rgb(0xff0000)}})).size(),
            reds(edges).size());
  const Sight wires = See({.style = Style{.shading = Shading::kWireframe, .color = Rgb(0xff0000)}});
  EXPECT_THAT(reds(wires), testing::Contains(testing::AnyOf(55, 56))) << "the diagonal";
  EXPECT_LT(reds(wires).size(), 16) << "the faces are not filled";
  const Sight xray = See({.style = Style{.shading = Shading::kXray}});
  EXPECT_GT(xray.LightAt({0.2, 0, -1}).g, xray.LightAt({0.65, 0, -1}).g + 0.01);
  for (const Sight* sight : {&edges, &wires, &xray})
    EXPECT_TRUE(sight->still.depth == plain.still.depth);
}

}  // namespace
}  // namespace scenecast::test
