// What a client sees when a render worker dies, hangs, or has too much to do.

#include <csignal>
#include <future>
#include <random>

#include "tests/support/child_processes.h"
#include "tests/support/eventually.h"
#include "tests/support/frame_after.h"
#include "tests/support/heavy_loads.h"
#include "tests/support/live_server.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Workers : public LiveServerTest {
 protected:
  explicit Workers(const std::vector<std::string>& flags = {}) : LiveServerTest(flags, "process") {}

  void SignalWorkers(int signal) const {
    const std::vector<int> workers = WorkersOf(server.pid());
    EXPECT_FALSE(workers.empty());
    for (const int worker : workers) kill(worker, signal);
  }

  // Of another scene, with a picture that would take many minutes. It returns at the deadline.
  std::future<absl::Status> StartHeavyStill(std::chrono::milliseconds deadline) const {
    Must(Must(client.OpenScene("heavy")).Commit(BlendedLayers(200'000)));
    return std::async(std::launch::async, [this, deadline] {
      const Client impatient =
          Must(Client::Connect({.address = server.address(), .timeout = deadline}));
      return Must(impatient.GetScene("heavy")).Render({.shot = {1280, 720}}).status();
    });
  }

  void ExpectViewToFollow(Player& player) const {
    for (const uint32_t rgb : {0x30c050, 0xe03030})
      EXPECT_PIXEL(
          Must(player.WaitFor(Commit(Edit().UpdateMaterial("red", {.base_color = Rgb(rgb)}))))
              .ToImage(),
          32, 32, rgb, 8);
  }

  void SetUp() override {
    SetStage();
    Commit(Edit().SetNode("card", Card("red", {}, 6)));
  }
};

TEST_F(Workers, AnIdleServerHasOneAndLoadsNoDriverItself) {
  EXPECT_EQ(WorkersOf(server.pid()).size(), 1);
  Render();
  std::string maps;
  std::getline(std::ifstream("/proc/" + std::to_string(server.pid()) + "/maps"), maps, '\0');
  EXPECT_THAT(maps,
              testing::AllOf(testing::HasSubstr("libc.so"),
                             testing::Not(testing::ContainsRegex("libEGL_mesa|libEGL_nvidia"))));
  EXPECT_TRUE(Eventually([&] { return WorkersOf(server.pid()).size() == 2; })) << "a spare";
  const std::vector<int> workers = WorkersOf(server.pid());
  server.Freeze();
  server.Thaw();
  EXPECT_EQ(WorkersOf(server.pid()), workers);
}

TEST_F(Workers, AViewOutlivesOnesThatCrashOrHangWithNoNewConnection) {
  Player player = Play();
  for (const int signal : {SIGKILL, SIGSEGV, SIGSTOP}) {
    ExpectViewToFollow(player);
    SignalWorkers(signal);
  }
  ExpectViewToFollow(player);
  EXPECT_GE(Must(player.WaitFor(Must(scene.Info()).position)).packet().number, 8)
      << "the stream went on";
  EXPECT_GE(Stat("workers_lost"), 3);
}

TEST_F(Workers, AControllerAndPicksGoOnWithTheNextOne) {
  View view = Must(scene.OpenView(
      {.shot = {.width = 64, .height = 64, .controller = Controller{.inertia_seconds = 0}},
       .stream = {.codecs = {Codec::kRaw}}}));
  const Packet turned = FrameAfter(view, {.input = CameraInput{.turn = {0.05, 0}}});
  SignalWorkers(SIGKILL);
  EXPECT_EQ(Must(view.Pick(turned.number, {32, 32})).node, "card");
  const Packet again = FrameAfter(view, {.input = CameraInput{}});
  EXPECT_GT(glm::length(glm::dvec2(turned.info.world_from_camera[3])), 0.1);
  EXPECT_LT(glm::distance(again.info.world_from_camera[3], turned.info.world_from_camera[3]), 1e-9);
}

TEST_F(Workers, AStillFromAFreshOneEqualsOneFromAnOldOne) {
  const Asset model = Must(scene.Upload(RiggedGltf().Glb()));
  Commit(
      RestlessBodies(3)
          .DeleteNode("card")
          .SetNode("camera", {.position = {2, 6, 14}, .look_at = {2, 2, 0}})
          .SetNode("sun", {.look_at = {1, -2, -1},
                           .light = Light{.type = LightType::kDirectional, .cast_shadows = true}})
          .SetNode("ground", {.mesh = Mesh{Plane{{40, 40}}}})
          .SetNode("ball0", {.mesh = Mesh{Sphere{}, "red"}, .trail = Trail{}})
          .SetNode("ball1", {.effect = PlayEffect{"fire"}})
          .SetNode("rig", {.position = {-3, 1, 0},
                           .model = Model{model},
                           .animation = Animation{.clip = "slide"}}));
  const RenderOptions wanted{.shot = {160, 120}, .codec = Codec::kRaw, .depth = true, .ids = true};
  std::mt19937 random(17);
  for (int round = 0; round < 3; ++round) {
    Still old;
    for (int i = 0; i < 12; ++i) {
      const std::string id = "box" + std::to_string(random() % 6);
      Edit edit = Edit().SetNode(id, {.position = {random() % 5, random() % 3, random() % 2},
                                      .opacity = random() % 2 == 0 ? 0.5 : 1,
                                      .mesh = Mesh{Box{}, i % 2 == 0 ? "green" : "blue"}});
      if (random() % 4 == 0) edit.DeleteNode(id);
      Commit(edit.Step(0.05));
      old = Must(scene.Render(wanted));
    }
    SignalWorkers(SIGKILL);
    const Still fresh = Must(scene.Render(wanted));
    EXPECT_TRUE(fresh.data == old.data && fresh.depth == old.depth && fresh.ids == old.ids)
        << round;
    EXPECT_EQ(fresh.nodes, old.nodes);
  }
}

TEST_F(Workers, AnotherScenesHeavyStillHoldsUpNoViewAndEndsWithItsCall) {
  Player player = Play();
  ExpectViewToFollow(player);
  std::future<absl::Status> heavy = StartHeavyStill(std::chrono::seconds(5));
  while (heavy.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    ExpectViewToFollow(player);
  EXPECT_TRUE(absl::IsDeadlineExceeded(heavy.get()));
  EXPECT_TRUE(Eventually([&] {
    return Stat("resident_scenes") == 1 && Stat("render_workers") == 2 &&
           Stat("still_memory_bytes") == 0;
  }));
  EXPECT_EQ(Stat("workers_lost") + Stat("views_moved"), 0);
}

TEST_F(Workers, ALightViewLeavesAHeavyViewOfItsOwnScene) {
  Commit(BlendedLayers(200'000).UpdateNode("layers", {.visible = false}));
  Player player = Play();
  ExpectViewToFollow(player);
  const Player heavy =
      Play({.shot = {.width = 2048, .height = 2048, .nodes = {{"layers", {.visible = true}}}}});
  EXPECT_TRUE(Eventually([&] {
    ExpectViewToFollow(player);
    return Stat("views_moved") == 1;
  }));
}

TEST_F(Workers, ARequestThatKeepsKillingThemFailsByItself) {
  std::future<absl::Status> heavy = StartHeavyStill(std::chrono::minutes(2));
  while (heavy.wait_for(std::chrono::milliseconds(700)) != std::future_status::ready)
    SignalWorkers(SIGSEGV);
  EXPECT_FAILS(heavy.get(), "RENDER_FAILED", "");
  EXPECT_TRUE(Eventually([&] { return scene.Render({.shot = {8, 8}}).ok(); }));
}

TEST_F(Workers, AShaderThatPassesItsLoopBudgetFailsThePictureWithItsName) {
  for (const char* endless :
       {"void shadeSurface(inout Surface s) { while (s.color.a < 2.0) s.color.r += 1.0; }",
        "void moveVertex(inout MeshVertex v) { for (;;) v.offset.y += 0.0; }",
        "void shadeSurface(inout Surface s) { do { s.color.r += 1.0; } while (true); discard; }"}) {
    Commit(Must(ShadedFloor(scene, endless)));
    EXPECT_FAILS(scene.Render({.shot = {32, 32}}), "RENDER_FAILED", "material \"lava\"") << endless;
  }
  Commit(Must(ShadedFloor(scene, R"(void finishColor(Surface s, inout vec3 c) {
      float buffer = 0.0;
      for (int i = 0; i < 100; ++i) for (int k = 0; bool more = k < 500; ++k) if (s.uv.x > 9.0) discard; else buffer += 1.0;
      c = vec3(0.0, buffer == 50000.0 ? 1.0 : 0.0, 0.0); })"))
             .DeleteNode("card"));
  EXPECT_PIXEL(Render({8, 8}), 4, 4, 0x00ff00);
}

class SmallWorkers : public Workers {
 protected:
  SmallWorkers()
      : Workers(
            {"--max-worker-memory-bytes", "400000000", "--max-view-memory-bytes", "100000000"}) {}
};

TEST_F(SmallWorkers, WhatOutgrowsTheirMemoryIsRefusedAndTheRestGoesOn) {
  Player player = Play();
  ExpectViewToFollow(player);
  EXPECT_FAILS(scene.Render({.shot = {6000, 6000}, .depth = true}), "LIMIT_EXCEEDED",
               "max_worker_memory_bytes");
  EXPECT_FAILS(scene.OpenView({.shot = {4096, 4096}}), "LIMIT_EXCEEDED", "max_view_memory_bytes");
  Must(player.view().Update({.shot = Shot{4096, 4096}}));
  EXPECT_TRUE(Eventually(
      [&] { return Fails(player.Next().status(), "LIMIT_EXCEEDED", "max_view_memory_bytes"); }));
  ExpectViewToFollow(player);
}

TEST(Ulimit, TheServerRefusesWhatDoesNotFitAndLives) {
  const Scratch scratch;
  const std::string limited = scratch.Write(
      "server", "#!/bin/sh\nulimit -v 3000000\nexec " + Program("scenecast-server") + " \"$@\"\n");
  std::filesystem::permissions(limited, std::filesystem::perms::owner_all);
  TestServer server = Must(TestServer::Start({{"--device", "software"}, "process:" + limited}));
  const RemoteScene scene =
      Must(Must(Client::Connect({.address = server.address()})).CreateScene("test"));
  EXPECT_FAILS(scene.Render({.shot = {8192, 8192}}), "LIMIT_EXCEEDED", "max_still_memory_bytes");
  std::vector<View> views;
  absl::StatusOr<View> next;
  while ((next = scene.OpenView({.shot = {2048, 2048}})).ok())
    Must(views.emplace_back(*std::move(next)).Next());
  EXPECT_FAILS(next, "LIMIT_EXCEEDED", "max_view_memory_bytes");
  EXPECT_GE(views.size(), 2);
  EXPECT_OK(scene.Render({.shot = {64, 64}}));
  views.clear();
  EXPECT_EQ(server.Stop(), 0);
}

}  // namespace
}  // namespace scenecast::test
