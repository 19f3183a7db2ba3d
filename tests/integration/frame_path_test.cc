// The steps between a draw and a packet: a GPU's path, kept shadow maps, encoders and video memory.

#include "tests/support/heavy_models.h"
#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

int LargestDifference(const Image& a, const Image& b) {
  int largest = a.rgba.size() == b.rgba.size() ? 0 : 255;
  for (size_t i = 0; i < std::min(a.rgba.size(), b.rgba.size()); ++i)
    largest = std::max(largest, std::abs(a.rgba[i] - b.rgba[i]));
  return largest;
}

void ApplyBoxes(const RemoteScene& scene, const std::string& patch = "{}") {
  Must(scene.Apply(Must(SceneFile::Load(SourcePath("client-sdk/examples/scenes/boxes.json")))));
  Must(scene.Apply(Must(SceneFile::Parse(patch, "patch"))));
}

TEST(FramePath, AGpusGivesThePicturesThatSoftwaresDoes) {
  std::map<std::string, std::vector<Image>> pictures;
  for (const std::string path : {"gpu", "software"}) {
    const TestServer server = Must(StartProcess({"--frame-path", path}));
    const RemoteScene scene =
        Must(Must(Client::Connect({.address = server.address()})).CreateScene("boxes"));
    ApplyBoxes(scene, R"({"nodes": {"text": {"position": [0, 2, 0], "label": {"text": "A label"},
      "overlay": {"size": [120, 40], "background": "#0008", "text": "An overlay"}}}})");
    const Shot shot{321, 181};
    pictures[path] = {Must(DecodeStill(Must(scene.Render({.shot = shot})))),
                      Must(Player(Must(scene.OpenView({.shot = shot}))).Next()).ToImage()};
  }
  EXPECT_LE(LargestDifference(pictures["gpu"][0], pictures["software"][0]), 2);
  // Samples that round differently are quantised differently.
  EXPECT_LE(LargestDifference(pictures["gpu"][1], pictures["software"][1]), 40);
}

using KeptShadows = LiveServerTest;

TEST_F(KeptShadows, AreDrawnAgainOnlyWhenACasterMoves) {
  ApplyBoxes(scene, R"({"nodes": {"sun": {"light": {"castShadows": true}}}})");
  const Image first = Render({160, 90});
  const uint64_t maps = Stat("shadow_maps_drawn");
  EXPECT_GT(maps, 0);
  Commit(Edit().UpdateNode("camera", {.position = {1, 5, 12}}));
  Render({160, 90});
  Commit(Edit().UpdateNode("camera", {.position = {0, 5, 12}}));
  EXPECT_TRUE(Render({160, 90}) == first);
  EXPECT_EQ(Stat("shadow_maps_drawn"), maps);
  Commit(Edit().UpdateNode("box55", {.position = {0, 0.6, 0}}));
  Render({160, 90});
  EXPECT_GT(Stat("shadow_maps_drawn"), maps);
}

// The mean bytes of the later frames of a scene that changes all over.
double BytesPerFrame(const RemoteScene& scene, Player& player) {
  constexpr int kFrames = 12;
  uint64_t half_way = 0;
  for (int i = 0; i < kFrames; ++i) {
    if (i == kFrames / 2) half_way = player.bytes_received();
    const Edit move = Edit().UpdateNode("camera", {.position = {0.4 * i - 2, 4, 9 + i % 2}});
    Must(player.WaitFor(Must(scene.Commit(move)).position));
  }
  return static_cast<double>(player.bytes_received() - half_way) * 2 / kFrames;
}

// Those of this machine, so on a GPU its own.
TEST(Encoders, EachShowsTheSceneFollowsTheBitrateAndSharpensWithoutAKeyframe) {
  for (const std::string choice : {"nvenc", "vaapi", "x264"}) {
    const absl::StatusOr<TestServer> server = StartProcess({"--encoder", choice});
    if (!server.ok() && choice != "x264") continue;
    const Client client = Must(Client::Connect({.address = server.value().address()}));
    const RemoteScene scene = Must(client.CreateScene("boxes"));
    ApplyBoxes(scene);
    for (const Codec codec : {Codec::kH264, Codec::kHevc, Codec::kAv1}) {
      if (std::ranges::count(client.info().codecs, codec) == 0) continue;
      StreamSettings stream{.codecs = {codec}, .exact = true};
      Player player(Must(scene.OpenView({.shot = {640, 360}, .stream = stream})));
      SCOPED_TRACE(player.view().encoder());
      const double unhindered = BytesPerFrame(scene, player);
      Frame sharp = Must(player.Next());
      EXPECT_TRUE(sharp.packet().sharpened);
      EXPECT_FALSE(sharp.packet().keyframe);
      const glm::u8vec4 floor =
          Must(DecodeStill(Must(scene.Render({.shot = {640, 360}})))).At(10, 350);
      EXPECT_PIXEL(sharp.ToImage(), 10, 350, floor.r << 16 | floor.g << 8 | floor.b, 4);
      stream.bitrate = 100'000;
      Must(player.view().Update({.stream = stream}));
      EXPECT_LT(BytesPerFrame(scene, player), unhindered / 2);
    }
  }
}

class Encoding : public LiveServerTest {
 protected:
  Encoding() : LiveServerTest({"--encoder", "software"}) {}
  void SetUp() override { SetStage(); }
};

TEST_F(Encoding, HevcAndAv1ReachAClientThatAsks) {
  Commit(Edit().SetNode("card", Card("red", {}, 6)));
  for (const Codec codec : {Codec::kHevc, Codec::kAv1}) {
    Player player = Play({.shot = {129, 97}, .stream = {.codecs = {codec, Codec::kH264}}});
    for (const uint32_t rgb : {0xe03030, 0x30c050, 0x2040f0}) {
      const Frame frame =
          Must(player.WaitFor(Commit(Edit().UpdateMaterial("red", {.base_color = Rgb(rgb)}))));
      EXPECT_EQ(frame.info().codec, codec);
      EXPECT_PIXEL(frame.ToImage(), 64, 48, rgb, 8);
    }
    EXPECT_FAILS(scene.Render({.codec = codec}), "INVALID_VALUE", "PNG");
  }
}

TEST_F(Encoding, ViewersShareAnEncoderAndOneThatStopsReadingHoldsUpNobody) {
  Commit(Edit().SetNode("card", Card("red", {}, 6)));
  std::vector<Player> players;
  for (int i = 0; i < 3; ++i)
    Must(players.emplace_back(Play({.shot = {96, 96}, .stream = {.sharpen = false}})).Next());
  Position position;
  uint32_t rgb = 0;
  for (int i = 0; i < 20; ++i) {
    rgb = 0x0c0000 * i + 0x4080;
    position = Commit(Edit().UpdateMaterial("red", {.base_color = Rgb(rgb)}));
    for (const size_t reading : {0, 1})
      EXPECT_PIXEL(Must(players[reading].WaitFor(position)).ToImage(), 48, 48, rgb, 4);
  }
  EXPECT_GE(Stat("packets_shared"), 15);
  EXPECT_PIXEL(Must(players[2].WaitFor(position)).ToImage(), 48, 48, rgb, 4);
}

class VideoMemory : public LiveServerTest {
 protected:
  VideoMemory() : LiveServerTest({"--max-video-memory-bytes", "40000000"}) {}
};

TEST_F(VideoMemory, APictureThatDoesNotFitIsAnErrorAndTheNextOneIsDrawn) {
  SetStage();
  Commit(Edit().SetNode("card", Card("red")));
  EXPECT_FAILS(scene.Render({.shot = {4096, 4096}}), "LIMIT_EXCEEDED", "max_video_memory_bytes");
  EXPECT_PIXEL(Render(), 32, 32, 0xff0000);
  EXPECT_LE(Stat("video_memory_bytes"), 40'000'000);
}

using Culling = LiveServerTest;

TEST_F(Culling, WhatAWallHidesIsNotDrawnAndShowsAgainWithoutIt) {
  SetStage();
  const Asset model = Must(scene.Upload(BuildingGlb(1)));
  Commit(Edit().SetNode("model", {.position = {0, 0, -40}, .model = Model{model}}));
  const Image open = Render({200, 200});
  const uint64_t items = Stat("last_frame_pieces");
  Commit(Edit().SetNode("wall", Card("red", {}, 30)));
  EXPECT_PIXEL(Render({200, 200}), 100, 100, 0xff0000);
  EXPECT_LT(Stat("last_frame_pieces"), items / 10);
  Commit(Edit().UpdateNode("wall", {.visible = false}));
  EXPECT_TRUE(Render({200, 200}) == open);
}

}  // namespace
}  // namespace scenecast::test
