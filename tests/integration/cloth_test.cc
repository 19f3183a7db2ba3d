// Cloth in pictures.

#include "tests/support/optics.h"

namespace scenecast::test {
namespace {

using ClothPictures = SightTest;

TEST_F(ClothPictures, ItIsDrawnAndPickedWhereItHangsFromEitherSide) {
  for (const double side : {-1.0, 1.0}) {
    // It starts level, and so edge on.
    Apply(R"({"clock": "manual", "nodes": {"sheet": {
      "mesh": {"plane": {"size": [2, 2], "segments": 8}, "material": "green"}}}})");
    Commit(Edit().UpdateNode(
        "sheet", {.position = {0, 0, 0},
                  .cloth = Cloth{.pins = {{{-1, 0, side}, {1, 0, side}}}, .damping = 3}}));
    EXPECT_EQ(OnEvent(Edit(), {.width = 100, .height = 100}).NodeAt({0, -1.5, side}), "");
    const Sight sight = OnEvent(Edit().Step(6), {.width = 100, .height = 100});
    EXPECT_TRUE(sight.ShowsAt({0, -1.5, side}, 0x00ff00));
    EXPECT_EQ(sight.NodeAt({0, -1.5, side}), "sheet");
    EXPECT_EQ(sight.NodeAt({0, -2.5, side}), "");
    Commit(Edit().DeleteNode("sheet"));
  }
}

}  // namespace
}  // namespace scenecast::test
