// The test kit, as most of our integration tests use it.
#pragma once

#include <scenecast/player.h>
#include <scenecast/testing.h>

#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace scenecast::test {

// The picture's red, green and blue at a pixel are each within `tolerance` of 0xRRGGBB.
testing::AssertionResult Shows(const Image& image, uint32_t x, uint32_t y, uint32_t rgb,
                               int tolerance = 1);

// 0xRRGGBB of a grey that has this much linear light.
uint32_t Grey(double linear);

// Whether a view's frames stop. A few may be on their way still.
template <typename ViewOrPlayer>
bool GoesQuiet(ViewOrPlayer& source) {
  for (int frames = 0; frames <= 3; ++frames) {
    if (absl::IsDeadlineExceeded(source.Next(std::chrono::milliseconds(300)).status())) return true;
  }
  return false;
}

// Each test has a server of its own, with an empty scene named "test". The server must still be
// serving when the test ends, and then stop cleanly.
class LiveServerTest : public SceneTest {
 protected:
  explicit LiveServerTest(const std::vector<std::string>& flags = {},
                          const std::string& where = "");
  void TearDown() override;

  Image Render(const Shot& shot = {64, 64}) const;
  Player Play(const ViewOptions& options = {.shot = {64, 64}}) const {
    return Player(Must(scene.OpenView(options)));
  }
  uint64_t Stat(const std::string& name) const { return Must(client.Stats()).at(name); }

  // A camera at (0, 0, 5) that sees 10 metres across at the origin, a black background, and the
  // unlit materials "red", "green" and "blue".
  void SetStage() const;
  // A square of that material, facing the camera.
  static Node Card(const std::string& material, const glm::dvec3& position = {}, double side = 2);
};

}  // namespace scenecast::test

#define EXPECT_PIXEL(...) EXPECT_TRUE(::scenecast::test::Shows(__VA_ARGS__))
