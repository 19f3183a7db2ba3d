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

TEST_F(Viewer, DraftQualityLeavesOutTheGlow) {
  SetStage();
  Commit(Edit()
             .SetMaterial("lamp", {.emissive = Rgb(0xffffff), .emissive_intensity = 50})
             .SetNode("front", Card("lamp"))
             .UpdateNode("camera", {.camera = Camera{.post = Post{.bloom = Bloom{}}}}));
  for (const std::string quality : {"balanced", "draft"}) {
    const Process viewer({{Program("scenecast-viewer"), "--server", server.address(), "--size",
                           "400x400", "--quality", quality},
                          {"DISPLAY=" + display, "WAYLAND_DISPLAY"}});
    EXPECT_TRUE(ScreenShows([&](const Image& screen) {
      return screen.At(300, 200).g > 200 && (screen.At(300, 255).g < 8) == (quality == "draft");
    })) << quality;
  }
}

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
  // Paused, so that no frame falls between the return and the zoom.
  Do({"key", "p", "key", "r", "click", "--repeat", "6", "--delay", "10", "4", "key", "p"});
  EXPECT_TRUE(ScreenShows(370, 200, 0x0000ff)) << "zoom";

  Do({"key", "r", "search", "--name", "Scenecast", "windowsize", "481", "301"});
  EXPECT_TRUE(ScreenShows([](const Image& screen) {
    return Shows(screen, 578, 298, 0x808080, 4) && Shows(screen, 340, 150, 0x0000ff, 4);
  }));
  Do({"key", "s", "key", "q"});
  EXPECT_EQ(viewer.Wait().exit_code, 0);
  EXPECT_EQ(Must(image::DeclaredSize(scratch.Read("test-1.png"))), (image::Size{481, 301}));
}

TEST_F(Viewer, DragsABallThatASecondViewerSeesMove) {
  SetStage();
  Commit(Edit()
             .SetScene({.physics = Physics{.gravity = {0, 0, 0}}})
             .SetNode("ball", {.mesh = Mesh{Sphere{0.7}, "red"},
                               .collider = Collider{Sphere{0.7}},
                               .body = Body{}}));
  const auto start = [&](const std::string& left) {
    auto viewer = std::make_unique<Process>(
        Command{{Program("scenecast-viewer"), "--server", server.address(), "--size", "300x300"},
                {"DISPLAY=" + display, "WAYLAND_DISPLAY"}});
    EXPECT_TRUE(ScreenShows(300, 200, 0xff0000)) << viewer->Log();
    Do({"search", "--all", "--pid", std::to_string(viewer->pid()), "--name", "Scenecast",
        "windowmove", "--sync", left, "50"});
    return viewer;
  };
  // Side by side. In each, a metre at the origin is 30 pixels.
  const auto watching = start("300");
  ASSERT_TRUE(ScreenShows(450, 200, 0xff0000));
  const auto dragging = start("0");
  ASSERT_TRUE(ScreenShows(150, 200, 0xff0000));
  Do({"mousemove", "150", "200", "mousedown", "1", "mousemove", "180", "230", "mousemove", "210",
      "290"});
  EXPECT_TRUE(ScreenShows(510, 290, 0xff0000)) << dragging->Log();
  EXPECT_TRUE(ScreenShows(438, 208, 0));
  EXPECT_TRUE(ScreenShows(210, 290, 0xff0000)) << "the drag did not turn the camera";
  Do({"mouseup", "1"});
  EXPECT_TRUE(Eventually([&] { return Must(scene.GetPoses()).poses.at(0).held_by.empty(); }));
}

TEST_F(Viewer, SelectsInspectsAndFlies) {
  SetStage();
  Commit(Edit().SetNode("card", Card("blue", {-3, 0, 0})));
  const Process viewer(
      {{Program("scenecast-viewer"), "--server", server.address(), "--size", "600x400"},
       {"DISPLAY=" + display, "WAYLAND_DISPLAY"}});
  ASSERT_TRUE(ScreenShows(180, 200, 0x0000ff)) << viewer.Log();
  Do({"mousemove", "180", "200", "search", "--name", "Scenecast", "windowfocus", "--sync", "click",
      "1"});
  EXPECT_TRUE(ScreenShows([](const Image& screen) { return screen.At(141, 200).r > 200; }))
      << "the highlight";
  Do({"key", "f", "keydown", "a"});
  EXPECT_TRUE(Eventually([&] {
    return std::ranges::any_of(Must(scene.GetRoster()).members, [](const Member& member) {
      return member.camera && member.camera->position->x < -0.5;
    });
  }));
  Do({"keyup", "a", "key", "r", "key", "Tab"});
  // That is where the inspector's box for `visible` has its tick.
  ASSERT_TRUE(ScreenShows([](const Image& screen) { return screen.At(315, 346).b > 200; }));
  Do({"mousemove", "315", "346", "sleep", "0.2", "click", "1"});
  EXPECT_TRUE(
      Eventually([&] { return Must(scene.Read()).scene.nodes.at("card").visible == false; }));
}

TEST_F(Viewer, SelectsAndHidesAPartForItselfAndGoesToAStandardView) {
  SetStage();
  const Asset asset = Must(scene.Upload(SampleGltf().With("/nodes/0/name", R"("door")").Glb()));
  Commit(Edit().SetNode("car", {.model = Model{asset}}));
  const Presence colleague = Must(scene.Join(FreeCamera{.position = glm::dvec3(0, 0, 50)}));
  const Process viewer(
      {{Program("scenecast-viewer"), "--server", server.address(), "--size", "600x400"},
       {"DISPLAY=" + display, "WAYLAND_DISPLAY"}});
  const auto others_see = [&](const std::function<bool(const Awareness&)>& condition) {
    return Eventually([&] {
      return std::ranges::any_of(Must(scene.GetRoster()).members, [&](const Member& member) {
        return member.awareness && condition(*member.awareness);
      });
    });
  };
  ASSERT_TRUE(ScreenShows(280, 180, 0xff0000)) << viewer.Log();
  Do({"mousemove", "280", "180", "search", "--name", "Scenecast", "windowfocus", "--sync", "click",
      "1"});
  EXPECT_TRUE(others_see([](const Awareness& seen) {
    return seen.selection == std::vector<std::string>{"car/door"} && seen.pointer;
  }));
  Do({"key", "h"});
  EXPECT_TRUE(ScreenShows(280, 180, 0));
  EXPECT_PIXEL(Render({600, 400}), 280, 180, 0xff0000);
  Do({"key", "u"});
  EXPECT_TRUE(ScreenShows(280, 180, 0xff0000));
  Do({"key", "5"});
  EXPECT_TRUE(
      others_see([](const Awareness& seen) { return seen.pose && seen.pose->position->y > 4.9; }));
}

// The review panel covers the left half of the screen. The front of a red crate goes from (380,
// 160) to (460, 240).
class ViewerReview : public Viewer {
 protected:
  void SetUp() override {
    SetStage();
    Commit(
        Edit().SetNode("crate", {.position = {3, 0, -1}, .mesh = Mesh{Box{glm::dvec3(2)}, "red"}}));
  }
  void Open(std::vector<std::string> words = {}) {
    words.insert(words.begin(),
                 {Program("scenecast-viewer"), "--server", server.address(), "--size", "600x400"});
    viewer.emplace(Command{words, {"DISPLAY=" + display, "WAYLAND_DISPLAY"}});
    ASSERT_TRUE(ScreenShows(400, 200, 0xff0000)) << viewer->Log();
    Do({"mousemove", "550", "350", "search", "--name", "Scenecast", "windowfocus", "--sync", "key",
        "F5"});
    ASSERT_TRUE(IsLit(124, 18));
  }
  void Click(int x, int y) const {
    Do({"mousemove", std::to_string(x), std::to_string(y), "click", "1"});
  }
  // A chosen radio button's middle.
  bool IsLit(uint32_t x, uint32_t y) const {
    return ScreenShows([&](const Image& screen) { return screen.At(x, y).b > 240; });
  }
  void Choose(int x, int y) const {
    Click(x, y);
    ASSERT_TRUE(IsLit(x, y));
  }
  // Types into the text box at that height, until the scene has a node with the component.
  Node Enter(int y, const std::string& component) const {
    std::map<std::string, Node> found;
    EXPECT_TRUE(Eventually([&] {
      Click(200, y);
      Do({"sleep", "0.3", "key", "b", "sleep", "0.3", "key", "Return", "sleep", "0.3"});
      return !(found = Must(scene.Read({.component = component})).scene.nodes).empty();
    }));
    return found.empty() ? Node() : found.begin()->second;
  }
  bool CameraComes(const std::function<bool(const glm::dvec3&)>& condition) const {
    return Eventually([&] {
      return std::ranges::any_of(Must(scene.GetRoster()).members, [&](const Member& member) {
        return member.name != "leader" && member.camera && condition(*member.camera->position);
      });
    });
  }

  std::optional<Process> viewer;
};

TEST_F(ViewerReview, MeasuresBetweenCornersAndPinsANote) {
  Open();
  Choose(124, 64);
  Click(383, 163);
  ASSERT_TRUE(ScreenShows(380, 160, 0xff3ca0));
  Click(457, 237);
  EXPECT_TRUE(Eventually([&] { return viewer->Log().find("2.8284 m") != std::string::npos; }));
  Choose(214, 64);
  Click(420, 200);
  ASSERT_TRUE(ScreenShows([](const Image& screen) { return screen.At(426, 200).b > 60; }));
  const Note note = Enter(214, "note").note.value_or(Note());
  EXPECT_EQ(note.target, "crate");
  EXPECT_LT(glm::distance(note.point.value_or(glm::dvec3(9)), glm::dvec3(0, 0, 1)), 0.05);
}

TEST_F(ViewerReview, DragsAHandleAndThenFreesTheNode) {
  Open();
  Click(420, 220);
  ASSERT_TRUE(ScreenShows([](const Image& screen) { return screen.At(420, 220).g > 20; }));
  Choose(214, 18);
  ASSERT_TRUE(ScreenShows(400, 150, 0x50d250));
  Do({"mousemove", "400", "150", "mousedown", "1", "mousemove", "410", "130", "mousemove", "400",
      "100", "mouseup", "1"});
  EXPECT_TRUE(Eventually([&] {
    const glm::dvec3 place = *Must(scene.Read({.ids = {"crate"}})).scene.nodes.at("crate").position;
    return glm::distance(place, glm::dvec3(3, 1.5, -1)) < 0.15;
  }));
  EXPECT_TRUE(Eventually([&] { return scene.Commit(Edit().LockNode("crate", 1)).ok(); }));
}

TEST_F(ViewerReview, SavesAViewpointWithItsSectionAndOpensAtOne) {
  Commit(
      Edit()
          .SetNode("card", Card("blue", {3, -3, 0}))
          .SetNode("bare", {.viewpoint = SavedViewpoint{.nodes = {{"card", {.visible = false}}}}}));
  Open({"--viewpoint", "bare"});
  EXPECT_TRUE(ScreenShows(420, 320, 0));
  Click(198, 87);
  EXPECT_TRUE(ScreenShows(420, 320, 0x0000ff)) << "Show all";
  Commit(Edit().DeleteNode("bare"));
  Click(18, 167);
  ASSERT_TRUE(ScreenShows(440, 200, 0));
  const SavedViewpoint saved = Enter(238, "viewpoint").viewpoint.value_or(SavedViewpoint());
  EXPECT_EQ(saved.sections.size(), 1);
  EXPECT_EQ(saved.pose.value().position->z, 5);
  Click(15, 187);
  ASSERT_TRUE(ScreenShows(440, 200, 0xff0000));
  Click(42, 257);
  EXPECT_TRUE(ScreenShows(440, 200, 0)) << "back at the viewpoint";
}

TEST_F(ViewerReview, FollowsAnothersCamera) {
  const RemoteScene theirs = Must(
      Must(Client::Connect({.address = server.address(), .author = "leader"})).OpenScene("test"));
  Presence leader = Must(theirs.Join(FreeCamera{.position = glm::dvec3(0, 0, 50)}));
  const auto go_to = [&](double x) {
    leader.SetAwareness({ControllerPose{glm::dvec3(x, 0, 9), glm::dquat(1, 0, 0, 0), 9}});
  };
  go_to(-2);
  Open();
  ASSERT_TRUE(ScreenShows([](const Image& screen) { return screen.At(17, 261).b > 50; }));
  Click(17, 261);
  EXPECT_TRUE(CameraComes([](const glm::dvec3& eye) { return std::abs(eye.x + 2) < 1e-3; }));
  go_to(4);
  EXPECT_TRUE(CameraComes([](const glm::dvec3& eye) { return std::abs(eye.x - 4) < 1e-3; }));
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
