#include "room.h"

#include <scenecast/testing.h>

namespace kit = scenecast::test;
using Room = kit::SceneTest;

TEST_F(Room, HasARedCrateInFront) {
  Commit(BuildRoom());
  const kit::Picture picture = Capture({128, 128});
  EXPECT_THAT(picture, kit::HasPixel(64, 64, scenecast::Rgb(0xe03030)));
  EXPECT_THAT(picture, kit::ShowsNode("ball"));
  EXPECT_THAT(picture, kit::NodeCovers("crate", {.x = 50, .y = 50, .width = 28, .height = 28}));
  EXPECT_THAT(picture, kit::HasDepth(64, 64, 3.5));
  EXPECT_THAT(picture, kit::MatchesGolden("goldens/room.png"));
}
