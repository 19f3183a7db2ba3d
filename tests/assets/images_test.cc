// Raw pixels and panoramas.

#include <glm/gtc/packing.hpp>

#include "server/assets/cube_map.h"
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
  EXPECT_LT(glm::distance(panorama->irradiance[0], glm::vec3(4, 2, 1)), 0.01);
  for (size_t term = 1; term < 9; ++term)
    EXPECT_LT(glm::length(panorama->irradiance.at(term)), 0.01);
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

TEST(Irradiance, TurnsWithItsSurroundings) {
  assets::Irradiance irradiance{};
  for (size_t i = 0; i < 9; ++i) irradiance.at(i) = glm::vec3(static_cast<float>(i * i % 7) - 2);
  const auto toward = [](const assets::Irradiance& f, const glm::vec3& n) {
    return f[0].r + f[1].r * n.y + f[2].r * n.z + f[3].r * n.x + f[4].r * n.y * n.x +
           f[5].r * n.y * n.z + f[6].r * (3 * n.z * n.z - 1) + f[7].r * n.z * n.x +
           f[8].r * (n.x * n.x - n.y * n.y);
  };
  for (size_t texel = 0; texel < 54; ++texel) {
    const glm::vec3 normal = assets::CubeDirection(texel, 3);
    EXPECT_NEAR(
        toward(assets::Turned(irradiance, 0.7F), glm::angleAxis(0.7F, glm::vec3(0, 1, 0)) * normal),
        toward(irradiance, normal), 1e-4);
  }
}

}  // namespace
}  // namespace scenecast::test
