// What picture tests need to work out the pixel that a formula gives.
#pragma once

#include <functional>

#include "tests/support/live_server.h"

#define EXPECT_AT(point, ...) \
  EXPECT_LT(glm::distance(glm::dvec3(point), glm::dvec3(__VA_ARGS__)), 1e-3)

namespace scenecast::test {

inline constexpr glm::dvec3 kUp(0, 1, 0);

glm::dvec3 Linear(uint32_t rgb);
// 0xRRGGBB.
uint32_t Srgb(const glm::dvec3& linear);

// A still with its camera.
struct Sight {
  explicit Sight(Still from) : still(std::move(from)), image(Must(DecodeStill(still))) {}

  glm::dvec3 eye() const { return still.info.world_from_camera[3]; }
  // The pixel that a point of the world falls in.
  glm::uvec2 PixelOf(const glm::dvec3& point) const;
  // Where the ray through the middle of a pixel meets a plane.
  glm::dvec3 Hit(glm::uvec2 pixel, const glm::dvec3& point, const glm::dvec3& normal) const;

  testing::AssertionResult ShowsAt(const glm::dvec3& point, uint32_t rgb, int tolerance = 1) const;
  std::string NodeAt(const glm::dvec3& point) const;
  // In linear light.
  glm::dvec3 LightAt(const glm::dvec3& point) const { return LightIn(PixelOf(point)); }
  glm::dvec3 LightIn(glm::uvec2 pixel) const;

  // Every pixel of `node`, which lies in that plane, is within 2 levels of the linear colour that
  // `formula` gives for its point. There must be at least 100 of them.
  using Formula = std::function<glm::dvec3(const glm::dvec3& point)>;
  testing::AssertionResult Follows(const std::string& node, const glm::dvec3& point,
                                   const glm::dvec3& normal, const Formula& formula) const;

  Still still;
  Image image;
};

class SightTest : public LiveServerTest {
 protected:
  void SetUp() override { SetStage(); }

  // Commits, and then renders with depth and IDs. On the stage, a metre at the origin is 10 pixels.
  Sight OnEvent(const Edit& edit = Edit(), const Shot& shot = {100, 100}) const;
  // Merges a scene file in first.
  Sight SeeWith(const std::string& json, const Shot& shot = {100, 100}) const {
    Apply(json);
    return OnEvent(Edit(), shot);
  }
  // Puts the camera there.
  static Edit LookFrom(const glm::dvec3& position, const glm::dvec3& target = {});
  Texture TextureOf(const std::string& png, TextureFilter filter = TextureFilter::kNearest) const {
    return {.asset = Must(scene.Upload(png)), .filter = filter};
  }
};

}  // namespace scenecast::test
