// Matchers for EXPECT_THAT. Pixels count from the top left.
#pragma once

#include <gmock/gmock.h>
#include <scenecast/compare.h>
#include <scenecast/picture.h>

namespace scenecast::test {

struct Rectangle {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;
};

// Red, green, blue and alpha are each within this many levels of 255.
::testing::Matcher<const Image&> HasPixel(uint32_t x, uint32_t y, const Color& color,
                                          int tolerance = 2);

// The node is the nearest surface at some pixel.
::testing::Matcher<const Picture&> ShowsNode(const std::string& id);
// At every pixel of the area.
::testing::Matcher<const Picture&> NodeCovers(const std::string& id, const Rectangle& area);
// At this share of all the pixels, such as testing::Gt(0.25).
::testing::Matcher<const Picture&> NodeShare(const std::string& id,
                                             const ::testing::Matcher<double>& share);

// In metres along the view axis, or 0 where nothing was hit.
::testing::Matcher<const Picture&> HasDepth(uint32_t x, uint32_t y, double metres,
                                            double tolerance = 0.001);

// It looks like this PNG, whose path is from the working folder. A failure writes the expected, the
// actual and their difference to $SCENECAST_TEST_OUTPUT, or else to scenecast-failures. With
// SCENECAST_UPDATE_GOLDENS=1 it writes the PNG instead, with the renderer's name in it.
::testing::Matcher<const Picture&> MatchesGolden(const std::filesystem::path& path,
                                                 const Tolerance& tolerance = {});

}  // namespace scenecast::test
