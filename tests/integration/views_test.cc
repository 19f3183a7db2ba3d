#include <csignal>

#include "tests/support/live_server.h"

namespace scenecast::test {
namespace {

using namespace std::chrono_literals;

class Views : public LiveServerTest {
 protected:
  Views() : LiveServerTest({"--max-views", "3"}) {}
  void SetUp() override {
    SetStage();
    Commit(Edit().SetNode("card", Card("red", {}, 100)));
  }

  // The frame that answers a change.
  static Frame Answer(Player& player, const ViewChange& change) {
    const uint64_t input = Must(player.view().Update(change));
    while (true) {
      if (Frame frame = Must(player.Next()); frame.packet().input_sequence >= input) return frame;
    }
  }
};

TEST_F(Views, KeyframesComeOnJoinResizeAndRequestOnly) {
  const StreamSettings stream{.sharpen = false};
  Player player = Play({.shot = {64, 64}, .stream = stream});
  EXPECT_TRUE(Must(player.Next()).packet().keyframe);
  EXPECT_FALSE(
      Must(player.WaitFor(Commit(Edit().UpdateMaterial("red", {.base_color = Rgb(0x00ffff)}))))
          .packet()
          .keyframe);
  EXPECT_FALSE(Answer(player, {.shot = Shot{64, 64, FreeCamera{}}}).packet().keyframe);
  EXPECT_TRUE(Answer(player, {.shot = Shot{48, 64}}).packet().keyframe);

  const uint64_t rendered = Stat("frames_rendered");
  const Packet packet = Answer(player, {.keyframe = true}).packet();
  EXPECT_TRUE(packet.keyframe);
  EXPECT_PIXEL(Must(Decoder().Decode(packet)).ToImage(), 5, 5, 0x00ffff, 4) << "it decodes alone";
  EXPECT_EQ(packet.render_time, 0us);
  EXPECT_LE(Stat("frames_rendered"), rendered + 1);
  EXPECT_TRUE(Must(Play({.shot = {48, 64}, .stream = stream}).Next()).packet().keyframe)
      << "a late joiner";
}

TEST_F(Views, AnySizeArrivesExactlyInAnyCodec) {
  Player player = Play();
  for (const Codec codec : {Codec::kH264, Codec::kJpeg, Codec::kPng, Codec::kRaw}) {
    for (const auto& [width, height] :
         {std::pair{1U, 1U}, {333U, 77U}, {2U, 501U}, {1025U, 1027U}}) {
      const Frame frame =
          Answer(player, {.shot = Shot{width, height, FreeCamera{.position = {0, 0, 0.15}}},
                          .stream = StreamSettings{{codec}}});
      const Image image = frame.ToImage();
      EXPECT_EQ(std::tuple(frame.info().codec, image.width, image.height),
                std::tuple(codec, width, height));
      EXPECT_EQ(frame.yuv().has_value(), codec == Codec::kH264);
      EXPECT_PIXEL(image, width - 1, height - 1, 0xff0000, 4);
    }
  }
}

TEST_F(Views, SharpenOnceAndThenSendNothing) {
  Apply(
      R"({"materials": {"red": {"baseColor": "white", "unlit": false}}, "nodes": {"card": {"mesh": {"sphere": {"radius": 3}}}}})");
  const Image exact = Render({128, 128});
  const auto error = [&](const Frame& frame) {
    const Image image = frame.ToImage();
    int sum = 0;
    for (size_t i = 0; i < exact.rgba.size(); ++i) sum += std::abs(image.rgba[i] - exact.rgba[i]);
    return sum;
  };
  for (const Codec codec : {Codec::kH264, Codec::kJpeg}) {
    View view = Must(scene.OpenView({.shot = {128, 128}, .stream = {{codec}}}));
    Decoder decoder;
    const Frame first = Must(decoder.Decode(Must(view.Next())));
    const Frame second = Must(decoder.Decode(Must(view.Next())));
    EXPECT_FALSE(first.packet().sharpened);
    EXPECT_TRUE(second.packet().sharpened);
    EXPECT_LT(error(second), error(first) * 0.8);
    EXPECT_TRUE(absl::IsDeadlineExceeded(view.Next(600ms).status()));
  }
}

TEST_F(Views, AnOldPictureOfSomethingMovingIsNotShared) {
  const ViewOptions options{.shot = {64, 64}, .stream = {.on_request = true}};
  Player first = Play(options);
  Player second = Play(options);
  for (Player* player : {&first, &second}) ASSERT_OK(player->Next());
  Apply(R"({"nodes": {"card": {"spin": {"degreesPerSecond": 90}}}})");
  const uint64_t early = Answer(first, {}).info().position.tick;
  Position later = Must(scene.Read()).position;
  later.tick = early + 5;
  ASSERT_OK(scene.Render({.shot = {8, 8}, .min_position = later}));
  EXPECT_GE(Answer(second, {}).info().position.tick, later.tick);
}

TEST_F(Views, BitrateChangesMidStream) {
  Apply(
      R"({"materials": {"red": {"metallic": 1, "roughness": 0.2, "unlit": false}}, "nodes": {"card": {"mesh": {"sphere": {"radius": 3}}}}})");
  Player player = Play({.shot = {320, 240}, .stream = {.sharpen = false}});
  // The very first frame also carries x264's banner.
  ASSERT_OK(player.Next());
  const auto keyframe_bytes = [&](uint64_t bitrate) {
    return Answer(player, {.stream = StreamSettings{.bitrate = bitrate, .sharpen = false},
                           .keyframe = true})
        .packet()
        .data.size();
  };
  const size_t full = keyframe_bytes(20'000'000);
  EXPECT_LT(keyframe_bytes(10'000), full * 0.6);
  EXPECT_GT(keyframe_bytes(20'000'000), full * 0.9);
}

TEST_F(Views, ARefusedChangeLeavesTheViewAsItWas) {
  Player player = Play({.shot = {64, 64}, .stream = {{Codec::kRaw}}});
  ASSERT_OK(player.Next());
  const std::vector<std::tuple<ViewChange, std::string, std::string>> cases = {
      {{.shot = Shot{0, 64}}, "OUT_OF_RANGE", "shot.width is 0"},
      {{.shot = Shot{4097, 64}}, "LIMIT_EXCEEDED", "max_video_side"},
      {{.shot = Shot{8, 8, "camra"}}, "NODE_NOT_FOUND", "did you mean \"camera\""},
      {{.shot = Shot{8, 8, FreeCamera{.position = {NAN, 0, 0}}}},
       "NOT_FINITE",
       "shot.free_camera.position.x"},
      {{.shot = Shot{8, 8}, .stream = StreamSettings{.max_fps = 0}},
       "OUT_OF_RANGE",
       "stream.max_fps is 0"},
      {{.stream = StreamSettings{{static_cast<Codec>(99)}}}, "NO_COMMON_CODEC", "JPEG"},
      {{.min_position = Position{1}}, "EPOCH_CHANGED", ""}};
  for (const auto& [change, reason, text] : cases) {
    ASSERT_OK(player.view().Update(change));
    EXPECT_FAILS(player.Next(), reason, text);
  }
  EXPECT_OK(player.view().status());
  EXPECT_EQ(Must(player.WaitFor(Commit(Edit().SetNode("a", {})))).info().width, 64);
}

TEST_F(Views, FallBackWhenWhatTheyNameIsDeleted) {
  Commit(Edit()
             .SetNode("away", {.position = {0, 0, -5}, .camera = Camera{}})
             .SetScene({.active_camera = "camera"}));
  Player player = Play({.shot = {.width = 8,
                                 .height = 8,
                                 .viewpoint = "away",
                                 .nodes = {{"card", {.material = "blue"}}}},
                        .stream = {{Codec::kRaw}}});
  EXPECT_PIXEL(Must(player.Next()).ToImage(), 4, 4, 0);
  EXPECT_PIXEL(Must(player.WaitFor(Commit(Edit().DeleteNode("away")))).ToImage(), 4, 4, 0x0000ff);
  EXPECT_PIXEL(Must(player.WaitFor(Commit(Edit().DeleteMaterial("blue")))).ToImage(), 4, 4,
               0xff0000);
}

TEST_F(Views, ReachAnyTickOfEitherClock) {
  Player player = Play();
  Position later = Must(player.Next()).info().position;
  later.tick += 10;
  EXPECT_GE(Must(player.WaitFor(later)).info().position.tick, later.tick);

  const Position stepped = Commit(Edit().SetScene({.clock = ClockMode::kManual}).Step(2));
  EXPECT_EQ(Must(player.WaitFor(stepped)).info().position, stepped);
  later.tick = stepped.tick + 1000;
  EXPECT_TRUE(absl::IsDeadlineExceeded(player.WaitFor(later, 100ms).status()));
  EXPECT_EQ(Must(player.WaitFor(Commit(Edit().Step(1)))).info().position.tick, stepped.tick + 60);
}

TEST_F(Views, AShotThatWaitsForAPositionIsCheckedThere) {
  const Position next{0, Must(scene.Info()).position.revision + 1};
  Player right = Play({.shot = {8, 8, "coming"}, .min_position = next});
  Player wrong = Play({.shot = {8, 8, "comming"}, .min_position = next});
  Commit(Edit().SetNode("coming", {.camera = Camera{}}));
  EXPECT_OK(right.Next());
  EXPECT_FAILS(wrong.Next(), "NODE_NOT_FOUND", "did you mean \"coming\"");
}

TEST_F(Views, AreLimitedAndEndWithTheirScene) {
  std::vector<View> views;
  views.reserve(3);
  for (int i = 0; i < 3; ++i) views.push_back(Must(scene.OpenView({.shot = {16, 16}})));
  EXPECT_FAILS(scene.OpenView({.shot = {16, 16}}), "LIMIT_EXCEEDED", "max_views of 3");
  EXPECT_EQ(Must(scene.Info()).open_views, 3);
  ASSERT_OK(client.DeleteScene("test"));
  for (View& view : views) {
    absl::Status status;
    while (status.ok()) status = view.Next().status();
    EXPECT_FAILS(status, "SCENE_NOT_FOUND", "was deleted");
  }
}

TEST_F(Views, EveryCallHasADeadlineWhenTheServerHangs) {
  const RemoteScene impatient =
      Must(Must(Client::Connect({.address = server.address(), .timeout = 1s})).GetScene("test"));
  View view = Must(impatient.OpenView({.shot = {16, 16}, .stream = {{Codec::kRaw}}}));
  ASSERT_OK(view.Next(60s));
  Pipeline pipeline = Must(impatient.OpenPipeline());
  ASSERT_OK(pipeline.Send(Edit()));
  ASSERT_OK(pipeline.Flush());

  server.Freeze();
  ASSERT_OK(pipeline.Send(Edit()));
  for (const absl::Status& status :
       {pipeline.Flush().status(), view.Next().status(), impatient.Commit(Edit()).status(),
        impatient.Read().status(), impatient.Render().status(), impatient.Upload("x").status(),
        impatient.OpenView({.shot = {16, 16}}).status()}) {
    EXPECT_TRUE(absl::IsDeadlineExceeded(status)) << status;
  }
  server.Thaw();
}

TEST(Shutdown, TellsOpenViewsAndExits) {
  TestServer server = Must(StartProcess());
  const RemoteScene scene = Must(
      Must(Client::Connect({.address = server.address(), .reconnect_for = {}})).CreateScene("s"));
  View view = Must(scene.OpenView({.shot = {16, 16}, .stream = {{Codec::kRaw}}}));
  ASSERT_OK(view.Next());
  EXPECT_EQ(server.Stop(), 0);
  EXPECT_FAILS(view.Next(), "SHUTTING_DOWN", "");
  EXPECT_FAILS(scene.Commit(Edit()), "", "cannot reach a server at " + server.address());
}

}  // namespace
}  // namespace scenecast::test
