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
  return still.info.projection().ToScreen(point).value();
}

glm::dvec3 Sight::Hit(glm::uvec2 pixel, const glm::dvec3& point, const glm::dvec3& normal) const {
  const Ray ray = still.info.projection().RayAt(glm::dvec2(pixel) + 0.5);
  return ray.origin +
         ray.direction * (glm::dot(point - ray.origin, normal) / glm::dot(ray.direction, normal));
}

testing::AssertionResult Sight::ShowsAt(const glm::dvec3& point, uint32_t rgb,
                                        int tolerance) const {
  return Shows(image, PixelOf(point).x, PixelOf(point).y, rgb, tolerance);
}

glm::dvec3 Sight::LightIn(glm::uvec2 pixel) const {
  const auto color = image.At(pixel.x, pixel.y);
  return Linear(color.r << 16 | color.g << 8 | color.b);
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

Sight SightTest::OnEvent(const Edit& edit, const Shot& shot) const {
  return Sight(Must(scene.Render(
      {.shot = shot, .codec = Codec::kRaw, .edit = edit, .depth = true, .ids = true})));
}

Edit SightTest::LookFrom(const glm::dvec3& position, const glm::dvec3& target) {
  return Edit().UpdateNode("camera", {.position = position, .look_at = target});
}

}  // namespace scenecast::test
