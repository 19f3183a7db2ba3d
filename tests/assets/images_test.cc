// Raw pixels and panoramas.

#include <glm/gtc/packing.hpp>

#include "server/assets/lighting/cube_map.h"
#include "server/assets/lighting/light_samples.h"
#include "tests/assets/importing.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using Images = Import;

TEST_F(Images, RawPixelsHaveOneToFourChannels) {
  const auto pixels = [&](const std::string& file) {
    return Must(LoadImage(file)).image->bitmap.rgba;
  };
  EXPECT_THAT(pixels("P5 2 1 255\nab"), ElementsAre('a', 'a', 'a', 255, 'b', 'b', 'b', 255));
  EXPECT_THAT(pixels("P6\n# note\n1 1\n255\n\n\nc"), ElementsAre('\n', '\n', 'c', 255));
  EXPECT_THAT(
      pixels("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nab"),
      ElementsAre('a', 'a', 'a', 'b'));
  EXPECT_FAILS(LoadImage("P6 16000 16000 255\nabc"), "INVALID_ASSET", "cut short");
  EXPECT_FAILS(LoadImage("P6 1 1 65535\nabcdef"), "INVALID_ASSET", "a maximum of 255");
}

TEST_F(Images, AnEvenPanoramaIsEvenAtEveryRoughness) {
  // Eight pixels of (4, 2, 1), packed.
  const auto panorama =
      Must(cache.LoadPanorama(AssetOf(std::string(
               "#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\10\210\200\210\100\210\40\210\203", 34))))
          .panorama;
  for (const auto& level : panorama->levels)
    EXPECT_LT(glm::distance(glm::unpackHalf4x16(level[77]), glm::vec4(4, 2, 1, 1)), 0.01);
}

TEST_F(Images, BadPanoramasAreRefused) {
  EXPECT_FAILS(cache.LoadPanorama(AssetOf("#?RADIANCE\n\n-Y 8000 +X 16000\nabcd")), "INVALID_ASSET",
               "cut short");
  EXPECT_FAILS(cache.LoadPanorama(AssetOf("#?RADIANCE\n\n-Y 900000 +X 900000\n")), "LIMIT_EXCEEDED",
               "max_image_side");
  EXPECT_FAILS(
      cache.LoadPanorama(AssetOf(std::string("#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\10\377\1", 28))),
      "INVALID_ASSET", "damaged");
}

TEST(LightSamples, KeepAllTheLightAndCrowdAtASun) {
  const glm::vec3 sun = glm::normalize(glm::vec3(1, 2, 0.5));
  const std::vector<assets::LightSample> samples =
      assets::SampleLight(assets::SmoothPanorama([&](const glm::vec3& way) {
                            return glm::vec3(glm::dot(way, sun) > 0.99F ? 1000 : 0);
                          }),
                          64);
  ASSERT_EQ(samples.size(), 64);
  glm::vec2 total(0);
  int at_sun = 0;
  for (const assets::LightSample& sample : samples) {
    total += glm::vec2(sample.solid_angle, sample.light.g);
    at_sun += glm::dot(sample.direction, sun) > 0.98F ? 1 : 0;
  }
  EXPECT_NEAR(total.x, 4 * M_PI, 0.01);
  EXPECT_NEAR(total.y, 1000 * 2 * M_PI * 0.01, 5);
  EXPECT_NEAR(at_sun, 30, 6);
}

}  // namespace
}  // namespace scenecast::test
