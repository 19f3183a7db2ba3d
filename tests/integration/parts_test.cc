// Parts: their overrides, materials, properties and bounds.

#include "tests/support/parts_test.h"

#include <random>

#include "tests/support/frame_after.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

class PartOverrides : public PartsTest {
 protected:
  // Of the left, the middle and the right cube.
  std::vector<uint32_t> Colors(const Shot& shot = {}) const {
    const Sight sight = See(shot);
    return {Srgb(sight.LightAt(kLeft)), Srgb(sight.LightAt(kMiddle)), Srgb(sight.LightAt(kRight))};
  }
  std::vector<std::string> Names(const PartQuery& query) const {
    std::vector<std::string> names;
    for (const PartInfo& part : Must(scene.DescribeModel("m", query)).parts)
      names.push_back(part.name);
    return names;
  }
  static Shot Rule(const PartFilter& where, const NodeOverride& apply) {
    return {.parts = {{"m", where, apply}}};
  }
};

TEST_F(PartOverrides, ChooseByNamePatternOrPropertyAndPassToChildren) {
  EXPECT_THAT(Colors({.nodes = {{"m/left", {.visible = false}}}}), ElementsAre(0, 0, 0xffffff));
  EXPECT_THAT(Colors(Rule({.pattern = "?I*"}, {.tint = Rgb(0xff0000)})),
              ElementsAre(0xffffff, 0xff0000, 0xff0000));
  EXPECT_THAT(Colors(Rule({.properties = {{"storey", "1"}}}, {.material = "blue"})),
              ElementsAre(0x0000ff, 0x0000ff, 0xffffff));
  EXPECT_THAT(Colors(Rule({.names = {"middle"}}, {.isolate = true})), ElementsAre(0, 0xffffff, 0));
  EXPECT_THAT(Colors(), ElementsAre(0xffffff, 0xffffff, 0xffffff));
}

TEST_F(PartOverrides, AGhostShowsFaintlyAndIsNotHit) {
  Commit(Edit().SetNode("behind", Card("red", {0, 0, -3})));
  const Sight sight = See({.nodes = {{"m/middle", {.ghost = true}}}});
  EXPECT_EQ(sight.NodeAt(kMiddle), "behind");
  EXPECT_GT(sight.LightAt(kMiddle).r, 0.6);
  EXPECT_GT(sight.LightAt(kMiddle).g, 0.01);
  const Sight rest = See({.nodes = {{"m/right", {.isolate = true}}}, .ghost_others = true});
  EXPECT_EQ(rest.NodeAt(kLeft), "");
  EXPECT_GT(rest.LightAt(kLeft).g, 0.01);
  EXPECT_TRUE(rest.ShowsAt(kRight, 0xffffff));
}

TEST_F(PartOverrides, AHighlightIsOnItsPartAlone) {
  const Image image = See({.nodes = {{"m/middle", {.highlight = Rgb(0x00ff00)}}}}).image;
  std::vector<uint32_t> green;
  for (uint32_t x = 0; x < 100; ++x) {
    if (image.At(x, 50).g > image.At(x, 50).r + 100) green.push_back(x);
  }
  ASSERT_FALSE(green.empty());
  EXPECT_NEAR(green.front(), 40, 4);
  EXPECT_NEAR(green.back(), 60, 4);
  Apply(
      R"({"nodes": {"sign": {"label": {"text": "x", "padding": 20, "background": "red", "depthTest": false, "pivot": [0.5, 0.5]}}}})");
  EXPECT_PIXEL(See({.nodes = {{"m/middle", {.highlight = Rgb(0x00ff00)}}}}).image, green.front(),
               50, 0xff0000)
      << "a label lies over it";
}

TEST_F(PartOverrides, TheSceneTintsAndFadesParts) {
  Commit(
      Edit().SetPart("m", "left", {.tint = Rgb(0x00ff00)}).SetPart("m", "right", {.opacity = 0}));
  EXPECT_THAT(Colors(), ElementsAre(0x00ff00, 0x00ff00, 0));
}

TEST_F(PartOverrides, APatchedMaterialKeepsItsTexture) {
  Commit(Put(SampleGltf().With("/materials/0/name", R"("fabric")")));
  const auto dyed = [](uint32_t rgb) {
    return std::map<std::string, Material>{{"fabric", {.base_color = Rgb(rgb)}}};
  };
  const auto corners = [&](const Shot& shot) {
    const Sight sight = See(shot);
    return std::pair(Srgb(sight.LightAt({-0.5, 0.5, 0})), Srgb(sight.LightAt({0.5, -0.5, 0})));
  };
  Commit(Edit().UpdateNode("m", {.model = Model{.materials = dyed(0xffff00)}}));
  EXPECT_THAT(corners({}), Pair(0xff0000, 0xffff00));
  EXPECT_THAT(corners({.nodes = {{"m", {.materials = dyed(0x00ffff)}}}}), Pair(0, 0x00ffff));
  EXPECT_FAILS(
      scene.Commit(Edit().UpdateNode("m", {.model = Model{.materials = {{"fabrik", {}}}}})),
      "MATERIAL_NOT_FOUND", R"(did you mean "fabric")");
}

TEST_F(PartOverrides, PropertiesAreReadAndSearched) {
  const ModelInfo info = Must(scene.DescribeModel("m"));
  EXPECT_THAT(info.parts[2].properties,
              ElementsAre(Pair("maker.city", "Zürich"), Pair("storey", "2")));
  EXPECT_THAT(info.property_names, ElementsAre("maker.city", "storey"));
  EXPECT_THAT(info.materials, ElementsAre("paint"));
  EXPECT_THAT(Names({.where = PartFilter{.search = "züR"}}), ElementsAre("right"));
  EXPECT_THAT(Names({.parent = "left"}), ElementsAre("middle"));
  EXPECT_THAT(Names({.parent = "", .first_part = 1, .max_parts = 1}), ElementsAre("right"));
}

TEST_F(PartOverrides, BoundsFollowPartsAndTheExplodedView) {
  EXPECT_AT(*Must(scene.GetBounds("m/middle")).min, -1, -1, -2);
  EXPECT_AT(*Must(scene.GetBounds("m/left")).max, 1, 1, 0);
  EXPECT_AT(*Must(scene.DescribeModel("m")).parts[2].max, 4, 1, 0);
  EXPECT_AT(*Must(scene.GetBounds("m", {.where = PartFilter{.pattern = "r*"}})).min, 2, -1, -2);
  const Shot exploded = Sized({.nodes = {{"m", {.explode = 1}}}});
  EXPECT_AT(*Must(scene.GetBounds("m/right", {.shot = exploded})).min, 5, -1, -2);
  EXPECT_THAT(Colors(exploded), ElementsAre(0, 0xffffff, 0));
}

TEST_F(PartOverrides, WhatIsMissingIsNamedWithItsNearestMatch) {
  const auto refused = [&](const Shot& shot, const std::string& given, const std::string& meant) {
    EXPECT_THAT(
        Refusal(shot).ToString(),
        testing::AllOf(testing::HasSubstr(given), testing::HasSubstr("did you mean \"" + meant)));
    Shot lenient = shot;
    lenient.ignore_missing = true;
    EXPECT_OK(Refusal(lenient));
  };
  refused({.nodes = {{"m/rigth", {.ghost = true}}}}, "rigth", "right");
  refused(Rule({.names = {"left", "midle"}}, {.ghost = true}), "midle", "middle");
  refused(Rule({.pattern = "rihgt-*"}, {.ghost = true}), "rihgt-*", "right");
  refused(Rule({.properties = {{"story", "1"}}}, {.ghost = true}), "story", "storey");
  refused({.nodes = {{"m", {.materials = {{"pant", {}}}}}}}, "pant", "paint");
}

// A view changes only the parts whose overrides have, and a still starts afresh.
TEST_F(PartOverrides, AViewShowsWhatAStillDoesAndAnotherViewNoneOfIt) {
  const std::vector<NodeOverride> changes = {{},
                                             {.visible = false},
                                             {.material = "green"},
                                             {.highlight = Rgb(0xff00ff)},
                                             {.tint = Rgb(0x4080ff)},
                                             {.opacity = 0.5},
                                             {.ghost = true},
                                             {.isolate = true}};
  View view = Open();
  View other = Open();
  const std::string plain = Must(other.Next()).data;
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): the test is to be the same every time.
  std::mt19937 random(3);
  Shot shot = Sized({});
  for (int step = 0; step < 40; ++step) {
    const char* name = std::array{"m", "m/left", "m/middle", "m/right"}.at(random() % 4);
    shot.nodes[name] = changes[random() % changes.size()];
    shot.ghost_others = random() % 4 == 0;
    shot.sections.assign(random() % 3 == 0 ? 1 : 0, {glm::dvec3(0, 0, -1), glm::dvec3(0, 1, 1)});
    Packet packet = FrameAfter(view, {.shot = shot});
    while (packet.reduced) packet = Must(view.Next());
    Render();
    ASSERT_TRUE(packet.data == Must(scene.Render({shot, Codec::kRaw})).data) << step;
    ASSERT_TRUE(FrameAfter(other, {.keyframe = true}).data == plain) << step;
  }
}

}  // namespace
}  // namespace scenecast::test
