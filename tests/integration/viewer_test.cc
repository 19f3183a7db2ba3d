// The real viewer in a virtual X display, driven by synthetic input.

#include "image/bitmap.h"
#include "tests/support/live_server.h"
#include "tests/support/restartable_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Viewer : public LiveServerTest {
 protected:
  Outcome OnDisplay(const std::vector<std::string>& words) const {
    return test::Run({words, {"DISPLAY=" + display}});
  }

  void Do(std::vector<std::string> words) const {
    words.insert(words.begin(), "xdotool");
    EXPECT_EQ(OnDisplay(words).exit_code, 0);
  }

  // X has no event for "the picture is right", so this looks until it is, for up to a minute.
  bool ScreenShows(const std::function<bool(const Image&)>& condition) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (std::chrono::steady_clock::now() < deadline) {
      const std::string pixels =
          OnDisplay({"ffmpeg", "-f", "x11grab", "-draw_mouse", "0", "-i", display, "-frames:v", "1",
                     "-f", "rawvideo", "-pix_fmt", "rgba", "-"})
              .out;
      if (pixels.size() == size_t{600} * 400 * 4 &&
          condition({600, 400, {pixels.begin(), pixels.end()}}))
        return true;
    }
    return false;
  }

  bool ScreenShows(uint32_t x, uint32_t y, uint32_t rgb) const {
    return ScreenShows([&](const Image& screen) { return Shows(screen, x, y, rgb, 4); });
  }

  Process xvfb{
      {{"Xvfb", "-displayfd", "1", "-screen", "0", "600x400x24", "-nolisten", "tcp", "-noreset"}}};
  const std::string display = ":" + xvfb.ReadLine().value();
  const Scratch scratch;
};

TEST_F(Viewer, ShowsEditsAndTakesInput) {
  SetStage();
  Commit(Edit()
             .SetScene({.environment = Environment{Rgb(0x808080)}})
             .SetNode("front", Card("red"))
             .SetNode("side", {.position = {0, 0, -2}, .mesh = Mesh{Box{}, "green"}}));
  Process viewer({{Program("scenecast-viewer"), "--server", server.address(), "--size", "400x400"},
                  {"DISPLAY=" + display, "WAYLAND_DISPLAY"},
                  scratch.path()});
  // The window is in the middle of the screen, and a metre at the origin is 40 pixels.
  ASSERT_TRUE(ScreenShows(300, 200, 0xff0000)) << viewer.Log();
  Commit(Edit().UpdateNode("front", {.mesh = Mesh{.material = "blue"}}));
  ASSERT_TRUE(ScreenShows(300, 200, 0x0000ff));
  EXPECT_TRUE(ScreenShows([](const Image& screen) { return screen.At(111, 20).g < 0x50; }))
      << "the overlay";

  Do({"mousemove", "300", "200", "search", "--name", "Scenecast", "windowfocus", "--sync"});
  Do({"key", "o"});
  EXPECT_TRUE(ScreenShows(111, 20, 0x808080));
  Do({"mousedown", "3", "mousemove", "300", "320", "mouseup", "3"});
  EXPECT_TRUE(ScreenShows(300, 350, 0x0000ff)) << "pan";
  Do({"key", "r", "mousemove", "400", "200"});
  ASSERT_TRUE(ScreenShows(300, 200, 0x0000ff));
  Do({"mousedown", "1", "mousemove", "200", "200", "mouseup", "1"});
  EXPECT_TRUE(ScreenShows(380, 200, 0x00ff00)) << "a quarter of an orbit";
  Do({"key", "r", "click", "--repeat", "6", "--delay", "10", "4"});
  EXPECT_TRUE(ScreenShows(370, 200, 0x0000ff)) << "zoom";

  Do({"key", "r", "search", "--name", "Scenecast", "windowsize", "481", "301"});
  EXPECT_TRUE(ScreenShows([](const Image& screen) {
    return Shows(screen, 578, 298, 0x808080, 4) && Shows(screen, 340, 150, 0x0000ff, 4);
  }));
  Do({"key", "s", "key", "q"});
  EXPECT_EQ(viewer.Wait().exit_code, 0);
  EXPECT_EQ(Must(image::DeclaredSize(scratch.Read("test-1.png"))), (image::Size{481, 301}));
}

TEST_F(Viewer, KeepsItsPictureWhileItReconnects) {
  SetStage();
  Commit(Edit().SetNode("front", Card("red")));
  Proxy network(server.address());
  const Process viewer({{Program("scenecast-viewer"), "--server", network.address(), "--size",
                         "400x400", "--name", "watcher"},
                        {"DISPLAY=" + display, "WAYLAND_DISPLAY"}});
  ASSERT_TRUE(ScreenShows(300, 200, 0xff0000)) << viewer.Log();
  EXPECT_TRUE(Eventually([&] {
    return std::ranges::any_of(Must(scene.GetRoster()).members, [](const Member& member) {
      return member.name == "watcher" && member.camera && member.camera->position->z == 5;
    });
  }));
  network.SetDown(true);
  EXPECT_TRUE(Eventually([&] { return viewer.Log().find("reconnecting") != std::string::npos; }));
  Commit(Edit().UpdateNode("front", {.mesh = Mesh{.material = "blue"}}));
  EXPECT_TRUE(ScreenShows(300, 200, 0xff0000));
  network.SetDown(false);
  EXPECT_TRUE(ScreenShows(300, 200, 0x0000ff));
}

TEST(ViewerStart, SaysWhenThereIsNoDisplay) {
  const TestServer server = Must(StartProcess());
  ASSERT_OK(Must(Client::Connect({server.address()})).CreateScene("s"));
  const Outcome outcome = test::Run({{Program("scenecast-viewer"), "--server", server.address()},
                                     {"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER=offscreen"}});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("cannot open a window"));
}

}  // namespace
}  // namespace scenecast::test
