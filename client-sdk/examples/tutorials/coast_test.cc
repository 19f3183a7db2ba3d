// A visual test of coast.json, which it takes from the working folder.
// docs/tutorials/visual-test.md explains it.

#include <scenecast/testing.h>

namespace kit = scenecast::test;
using Coast = kit::SceneTest;

TEST_F(Coast, ShowsTheLighthouse) {
  Load("coast.json");
  const kit::Picture picture = Capture({320, 180});
  EXPECT_THAT(picture, kit::HasPixel(0, 0, scenecast::Rgb(0x87b5e0)));
  EXPECT_THAT(picture, kit::ShowsNode("lighthouse"));
  EXPECT_THAT(picture, kit::MatchesGolden("goldens/coast.png"));
}
