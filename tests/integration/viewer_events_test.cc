// The viewer's own loop in this process, for the events that X cannot fake: fingers, gamepads and
// dropped files.

#include <future>

#include "tests/support/live_server.h"
#include "tests/support/restartable_server.h"
#include "viewer/viewer.h"
#include "viewer/window.h"

namespace scenecast::test {
namespace {

class ViewerEvents : public LiveServerTest {
 protected:
  void Start(bool locked = false) {
    SetStage();
    Commit(Edit().SetNode("card", Card("red")));
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "dummy", SDL_HINT_OVERRIDE);
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    running = std::async(std::launch::async, [this, locked] {
      return viewer::RunViewer(client, scene, {.view = {.shot = {200, 200}}, .locked = locked});
    });
    ASSERT_TRUE(Eventually([&] { return Eye().z == 5; }));
  }
  void TearDown() override {
    Push({.type = SDL_QUIT});
    EXPECT_OK(running.get());
    LiveServerTest::TearDown();
  }

  glm::dvec3 Eye() const {
    for (const Member& member : Must(scene.GetRoster()).members) {
      if (member.camera) return *member.camera->position;
    }
    return {};
  }
  static void Push(SDL_Event event) { SDL_PushEvent(&event); }
  static void Finger(Uint32 type, int finger, float x) {
    Push({.tfinger = {.type = type, .fingerId = finger, .x = x, .y = 0.5}});
  }
  static void Drop(const std::filesystem::path& path) {
    Push({.drop = {.type = SDL_DROPFILE, .file = SDL_strdup(path.c_str())}});
  }

  std::future<absl::Status> running;
  const Scratch scratch;
};

TEST_F(ViewerEvents, APinchZoomsAndAStickOrbits) {
  Start();
  Finger(SDL_FINGERDOWN, 1, 0.4);
  Finger(SDL_FINGERDOWN, 2, 0.6);
  Finger(SDL_FINGERMOTION, 1, 0.3);
  Finger(SDL_FINGERMOTION, 2, 0.7);
  Finger(SDL_FINGERUP, 1, 0.3);
  Finger(SDL_FINGERUP, 2, 0.7);
  EXPECT_TRUE(Eventually([&] { return std::abs(Eye().z - 2.5) < 0.01; })) << Eye().z;
  Push({.caxis = {
            .type = SDL_CONTROLLERAXISMOTION, .axis = SDL_CONTROLLER_AXIS_RIGHTX, .value = 32767}});
  EXPECT_TRUE(Eventually([&] { return Eye().x < -1.5; }));
}

TEST_F(ViewerEvents, ADroppedModelOrSceneFileIsAdded) {
  Start();
  Drop(scratch.Write("thing.glb", RiggedGltf().Glb()));
  Drop(scratch.Write("more.json", R"({"nodes": {"more": {}}})"));
  EXPECT_TRUE(Eventually([&] { return Must(scene.Read()).scene.nodes.contains("more"); }));
  Drop(scratch.path() / "thing.glb");
  EXPECT_TRUE(Eventually(
      [&] { return Must(scene.Read({.component = "model"})).scene.nodes.contains("thing 2"); }));
}

TEST_F(ViewerEvents, ALockedOneOnlyPassesInputOn) {
  Start(/*locked=*/true);
  InputWatch watch = Must(scene.WatchInput());
  Must(watch.Next());
  Drop(scratch.Write("more.json", R"({"nodes": {"more": {}}})"));
  Push({.key = {.type = SDL_KEYDOWN, .keysym = {SDL_SCANCODE_Q, SDLK_q}}});
  EXPECT_EQ(Must(watch.Next()).events.at(0).input, (Input{KeyInput{"q", true}}));
  Push({.cbutton = {
            .type = SDL_CONTROLLERBUTTONDOWN, .which = 3, .button = SDL_CONTROLLER_BUTTON_START}});
  EXPECT_EQ(Must(watch.Next()).events.at(0).input, (Input{GamepadInput{3, "start", 1}}));
  EXPECT_FALSE(Must(scene.Read()).scene.nodes.contains("more"));
}

}  // namespace

}  // namespace scenecast::test
