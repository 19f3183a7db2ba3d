#include "tests/support/live_server.h"

#include <csignal>

#include <fmt/core.h>

namespace scenecast::test {

testing::AssertionResult Shows(const Image& image, uint32_t x, uint32_t y, uint32_t rgb,
                               int tolerance) {
  if (x >= image.width || y >= image.height)
    return testing::AssertionFailure() << "the pixel is outside the picture";
  const glm::ivec4 found = image.At(x, y);
  const glm::ivec4 wanted(rgb >> 16, (rgb >> 8) & 255, rgb & 255, 255);
  if (glm::all(glm::lessThanEqual(glm::abs(found - wanted), glm::ivec4(tolerance))))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << fmt::format("({}, {}) is {:02x}{:02x}{:02x} with alpha {}, not {:06x}", x, y, found.r,
                        found.g, found.b, found.a, rgb);
}

uint32_t Grey(double linear) {
  const double srgb =
      linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return std::lround(std::min(srgb, 1.0) * 255) * 0x010101;
}

LiveServerTest::LiveServerTest(const std::vector<std::string>& flags)
    : server(Must(ServerProcess::Start(flags))),
      client(Must(Client::Connect({.address = server.address, .author = "tester"}))),
      scene(Must(client.CreateScene("test"))) {}

void LiveServerTest::TearDown() {
  EXPECT_OK(client.Stats());
  server.process->Signal(SIGTERM);
  const Outcome outcome = server.process->Wait();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out, "") << "only the address belongs on stdout";
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("OpenGL error")));
  if (HasFailure()) std::cout << "The server's log:\n" << outcome.err;
}

void LiveServerTest::Apply(const std::string& json) const {
  Must(scene.Apply(Must(SceneFile::Parse(json, "test.json"))));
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
