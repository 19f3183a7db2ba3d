#include "tests/support/live_server.h"

namespace scenecast::test {

testing::AssertionResult Shows(const Image& image, uint32_t x, uint32_t y, uint32_t rgb,
                               int tolerance) {
  testing::StringMatchResultListener found;
  const auto matcher = HasPixel(x, y, Rgb(rgb), tolerance);
  if (matcher.MatchAndExplain(image, &found)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "wanted one that " << testing::DescribeMatcher<const Image&>(matcher) << ", not one "
         << found.str();
}

uint32_t Grey(double linear) {
  const double srgb =
      linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return std::lround(std::min(srgb, 1.0) * 255) * 0x010101;
}

LiveServerTest::LiveServerTest(const std::vector<std::string>& flags, const std::string& where)
    : SceneTest({.own_server = TestServerOptions{flags, where},
                 .scene_name = "test",
                 .manual_clock = false}) {}

void LiveServerTest::TearDown() {
  EXPECT_OK(client.Stats());
  EXPECT_EQ(server.Stop(), 0);
  EXPECT_THAT(server.Log(), testing::Not(testing::ContainsRegex("OpenGL error|On stdout")));
}

Image LiveServerTest::Render(const Shot& shot) const {
  return Must(DecodeStill(Must(scene.Render({.shot = shot}))));
}

void LiveServerTest::SetStage() const {
  Apply(R"({"environment": {"background": "black"},
            "materials": {"red": {"baseColor": "#ff0000", "unlit": true},
                          "green": {"baseColor": "#00ff00", "unlit": true},
                          "blue": {"baseColor": "#0000ff", "unlit": true}},
            "nodes": {"camera": {"position": [0, 0, 5], "camera": {"fovDegrees": 90}}}})");
}

Node LiveServerTest::Card(const std::string& material, const glm::dvec3& position, double side) {
  return {.position = position,
          .rotation = glm::angleAxis(glm::radians(90.0), glm::dvec3(1, 0, 0)),
          .mesh = Mesh{Plane{glm::dvec2(side)}, material}};
}

}  // namespace scenecast::test
