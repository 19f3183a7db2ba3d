#include "tests/support/optics.h"

namespace scenecast::test {

glm::dvec3 Linear(uint32_t rgb) {
  glm::dvec3 color = glm::dvec3(rgb >> 16, (rgb >> 8) & 255, rgb & 255) / 255.0;
  for (int i = 0; i < 3; ++i)
    color[i] = color[i] <= 0.04045 ? color[i] / 12.92 : std::pow((color[i] + 0.055) / 1.055, 2.4);
  return color;
}

uint32_t Srgb(const glm::dvec3& linear) {
  return (Grey(linear.r) & 0xff0000) | (Grey(linear.g) & 0xff00) | (Grey(linear.b) & 0xff);
}

glm::uvec2 Sight::PixelOf(const glm::dvec3& point) const {
  const glm::dvec3 in_camera = (point - eye()) * glm::dmat3(still.info.world_from_camera);
  const glm::dvec4 clip = still.info.clip_from_camera * glm::dvec4(in_camera, 1);
  return {(clip.x / clip.w + 1) / 2 * image.width, (1 - clip.y / clip.w) / 2 * image.height};
}

glm::dvec3 Sight::Hit(glm::uvec2 pixel, const glm::dvec3& point, const glm::dvec3& normal) const {
  const glm::dmat4& lens = still.info.clip_from_camera;
  const glm::dvec3 ray = glm::dmat3(still.info.world_from_camera) *
                         glm::dvec3((2 * (pixel.x + 0.5) / image.width - 1) / lens[0][0],
                                    (1 - 2 * (pixel.y + 0.5) / image.height) / lens[1][1], -1);
  return eye() + ray * (glm::dot(point - eye(), normal) / glm::dot(ray, normal));
}

testing::AssertionResult Sight::ShowsAt(const glm::dvec3& point, uint32_t rgb,
                                        int tolerance) const {
  return Shows(image, PixelOf(point).x, PixelOf(point).y, rgb, tolerance);
}

std::string Sight::NodeAt(const glm::dvec3& point) const {
  return still.NodeAt(PixelOf(point).x, PixelOf(point).y);
}

testing::AssertionResult Sight::Follows(const std::string& node, const glm::dvec3& point,
                                        const glm::dvec3& normal, const Formula& formula) const {
  int pixels = 0;
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      if (still.NodeAt(x, y) != node) continue;
      ++pixels;
      testing::AssertionResult shown =
          Shows(image, x, y, Srgb(formula(Hit({x, y}, point, normal))), 2);
      if (!shown) return shown;
    }
  }
  if (pixels >= 100) return testing::AssertionSuccess();
  return testing::AssertionFailure() << node << " has only " << pixels << " pixels";
}

Sight SightTest::See(const Edit& edit, const Shot& shot) const {
  return Sight(Must(scene.Render(
      {.shot = shot, .codec = Codec::kRaw, .edit = edit, .depth = true, .ids = true})));
}

Edit SightTest::LookFrom(const glm::dvec3& position, const glm::dvec3& target) {
  return Edit().UpdateNode("camera", {.position = position, .look_at = target});
}

}  // namespace scenecast::test
