#include <scenecast/compare.h>

#include "tests/support/matchers.h"

namespace scenecast::test {
namespace {

// 100 by 100 and grey, with a rectangle of another colour.
Image With(uint32_t left, uint32_t width, uint32_t height,
           const glm::u8vec4& color = {255, 255, 255, 255}) {
  Image image{100, 100};
  for (uint32_t i = 0; i < 10'000; ++i) {
    const bool inside = i % 100 - left < width && i / 100 < height;
    const glm::u8vec4 pixel = inside ? color : glm::u8vec4(119, 119, 119, 255);
    image.rgba.insert(image.rgba.end(), {pixel.r, pixel.g, pixel.b, pixel.a});
  }
  return image;
}

TEST(Compare, MeasuresInCielab) {
  const auto distance = [](const glm::u8vec4& one, const glm::u8vec4& other) {
    return Must(Compare(With(0, 100, 100, one), With(0, 100, 100, other), {0, 0, 0})).worst;
  };
  constexpr glm::u8vec4 kBlack(0, 0, 0, 255);
  EXPECT_NEAR(distance(kBlack, {255, 255, 255, 255}), 100, 0.01);
  EXPECT_NEAR(distance(kBlack, {119, 119, 119, 255}), 50, 0.1);
  // Red is (53.2, 80.1, 67.2).
  EXPECT_NEAR(distance(kBlack, {255, 0, 0, 255}), 117.3, 0.1);
  EXPECT_NEAR(distance(kBlack, {0, 0, 0, 0}), 100, 0.01);
  EXPECT_EQ(distance({255, 0, 0, 0}, {0, 9, 0, 0}), 0);
}

TEST(Compare, AnEdgeMayMoveByAPixel) {
  EXPECT_TRUE(Must(Compare(With(10, 20, 20), With(11, 20, 20))).alike);
  EXPECT_FALSE(Must(Compare(With(10, 20, 20), With(12, 20, 20))).alike);
  EXPECT_EQ(Must(Compare(With(10, 20, 20), With(11, 20, 20), {.shift = 0})).differing, 40);
}

TEST(Compare, AThinThingInEitherPictureCounts) {
  EXPECT_EQ(Must(Compare(With(50, 1, 30), With(0, 0, 0))).differing, 30);
  EXPECT_EQ(Must(Compare(With(0, 0, 0), With(50, 1, 30))).differing, 30);
  EXPECT_TRUE(Must(Compare(With(0, 0, 0), With(50, 1, 1))).alike);
  EXPECT_FALSE(Must(Compare(With(0, 0, 0), With(50, 1, 2))).alike);
}

TEST(Compare, OtherSizesAndBadInputNeverPass) {
  const Image dot{1, 1, {119, 119, 119, 255}};
  EXPECT_FALSE(Must(Compare(With(0, 0, 0), dot)).alike);
  EXPECT_FALSE(Must(Compare(dot, With(0, 0, 0), {.share = 1})).alike);
  EXPECT_FAILS(Compare(dot, dot, {.color = std::nan("")}), "", "a tolerance needs");
  EXPECT_FAILS(Compare(dot, {2, 2}), "", "four bytes");
}

}  // namespace

}  // namespace scenecast::test
