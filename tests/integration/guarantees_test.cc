// One test for each guarantee of docs/reference/protocol.md, under its name.

#include <csignal>
#include <future>

#include "tests/support/raw_client.h"
#include "tests/support/samples.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using namespace std::chrono_literals;
using Guarantee = RawClientTest;

TEST_F(Guarantee, Atomic) {
  // Over 4 MB, so it spans several messages.
  Edit large;
  for (int i = 0; i < 5000; ++i)
    large.CreateNode(std::to_string(i), {.tags = {std::string(1000, 't')}});
  EXPECT_FAILS(scene.Commit(Edit(large).UpdateNode("absent", {})), "NODE_NOT_FOUND",
               "operations[5000]");
  EXPECT_EQ(Must(scene.Read()).scene, Scene{});

  const auto context = Context();
  const auto stream = transport.stub().CommitStream(context.get());
  v1::CommitRequest half = Request(Edit().CreateNode("half", {}), Connect(), 1);
  half.set_more(true);
  stream->WriteLast(half, {});
  EXPECT_FAILS(transport.StatusOf(stream->Finish(), *context), "INVALID_VALUE", "not applied");

  EXPECT_EQ(Commit(large).revision, 1);
  EXPECT_EQ(Must(scene.Read()).scene.nodes.size(), 5000);
}

TEST_F(Guarantee, Positioned) {
  const auto before = std::chrono::system_clock::now();
  const CommitResponse committed =
      Must(scene.Commit(Edit().SetScene({.clock = ClockMode::kManual}).Step(0.5)));
  const Position position = committed.position;
  EXPECT_NE(position.epoch, 0);
  EXPECT_EQ(position, (Position{position.epoch, 1, 30}));
  EXPECT_EQ(committed.author, "tester");
  EXPECT_LT(std::chrono::abs(committed.time - before), 1min);
  EXPECT_EQ(Must(scene.Info()).last_edit_time, committed.time);
  EXPECT_EQ(Must(scene.Read()).position, position);
  EXPECT_EQ(Must(scene.Render({.shot = {8, 8}})).info.position, position);
  EXPECT_EQ(Must(Play().Next()).info().position, position);

  ASSERT_OK(client.DeleteScene("test"));
  ASSERT_OK(client.CreateScene("test"));
  EXPECT_NE(Commit(Edit().SetNode("a", {})).epoch, position.epoch);
  EXPECT_FAILS(scene.Render({.min_position = position}), "EPOCH_CHANGED", "recreated");
}

TEST_F(Guarantee, LastWriterWinsPerField) {
  const RemoteScene other = Must(Must(Client::Connect({server.address()})).GetScene("test"));
  Commit(Edit().CreateNode(
      "a", {.position = {5, 5, 5}, .visible = true, .light = Light{.intensity = 1, .range = 2}}));
  ASSERT_OK(other.Commit(
      Edit().UpdateNode("a", {.position = {0, 1, 0}, .light = Light{.intensity = 7}})));
  Commit(Edit().UpdateNode("a", {.scale = {2, 2, 2}, .light = Light{.intensity = 0}}, {"visible"}));
  EXPECT_EQ(
      Must(other.Read()).scene.nodes.at("a"),
      (Node{
          .position = {0, 1, 0}, .scale = {2, 2, 2}, .light = Light{.intensity = 0, .range = 2}}));
  EXPECT_FAILS(scene.Commit(Edit().UpdateNode("b", {})), "NODE_NOT_FOUND", "");
}

TEST_F(Guarantee, ConditionalWhenAsked) {
  const Position start = Commit(Edit().CreateNode("counter", {.position = {0, 0, 0}}));
  const auto count = [&] {
    for (int done = 0; done < 25;) {
      const Snapshot read = Must(scene.Read());
      const auto answer = scene.Commit(
          Edit()
              .RequireUnchanged({.node = "counter", .field = "position"}, read.position)
              .UpdateNode("counter", {.position = *read.scene.nodes.at("counter").position + 1.0}));
      if (!absl::IsAborted(answer.status())) ++done;
    }
  };
  std::vector<std::future<void>> writers(4);
  for (auto& writer : writers) writer = std::async(std::launch::async, count);
  for (auto& writer : writers) writer.get();
  EXPECT_EQ(Must(scene.Read()).scene.nodes.at("counter").position->x, 100);
  EXPECT_TRUE(
      absl::IsAborted(scene.Commit(Edit().RequireUnchanged({.node = "counter"}, start)).status()));
  EXPECT_OK(scene.Commit(Edit().RequireUnchanged({.node = "counter", .field = "scale"}, start)));
}

TEST_F(Guarantee, ExactlyOnce) {
  Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  // Its own precondition no longer holds when it is sent again.
  const Edit edit = Edit().RequireAbsent({.node = "a"}).CreateNode("a", {}).Step(1);
  const v1::CommitRequest request = Request(edit, Connect(), 1);
  std::vector<std::future<std::string>> answers(4);
  for (auto& answer : answers)
    answer =
        std::async(std::launch::async, [&] { return Must(Send(request)).SerializeAsString(); });
  for (auto& answer : answers) EXPECT_EQ(answer.get(), Must(Send(request)).SerializeAsString());
  EXPECT_FAILS(Send(Request(Edit().Step(1), "made up", 1)), "UNKNOWN_CONNECTION", "Connect");
  EXPECT_EQ(Must(scene.Info()).position.tick, 60);

  Pipeline pipeline = Must(scene.OpenPipeline());
  std::vector<std::string> reasons;
  const auto note = [&](const absl::StatusOr<CommitResponse>& answer) {
    reasons.push_back(ErrorReason(answer.status()));
  };
  ASSERT_OK(pipeline.Send(Edit().CreateNode("b", {}), {.on_answer = note}));
  ASSERT_OK(pipeline.Send(Edit().CreateNode("b", {}), {.on_answer = note}));
  ASSERT_OK(pipeline.Send(Edit().CreateNode("c", {}), {.on_answer = note}));
  ASSERT_OK(
      pipeline.Send(Edit().CreateNode("d", {}), {.despite_failure = true, .on_answer = note}));
  EXPECT_FAILS(pipeline.Flush(), "ALREADY_EXISTS", "\"b\"");
  EXPECT_THAT(reasons, testing::ElementsAre("", "ALREADY_EXISTS", "PIPELINE_CANCELLED", ""));
  EXPECT_THAT(Must(scene.Read()).scene.nodes,
              testing::ElementsAre(testing::Key("a"), testing::Key("b"), testing::Key("d")));
}

TEST_F(Guarantee, GaplessWatch) {
  const Position start = Commit(Edit().SetNode("a", {}));
  Watch watch = Must(scene.OpenWatch());
  for (int i = 0; i < 100; ++i)
    Commit(Edit().SetNode("a", {.position = {i, 0, 0}}).SetNode("b", {.position = {i, 0, 0}}));
  Watch resumed = Must(scene.OpenWatch({.resume_from = start}));
  EXPECT_EQ(Must(watch.Next()).kind, WatchEventKind::kSnapshot);
  EXPECT_EQ(Must(resumed.Next()).kind, WatchEventKind::kResumed);
  for (uint64_t revision = 2; revision <= 101; ++revision) {
    const WatchEvent event = Must(watch.Next());
    EXPECT_EQ(std::tuple(event.position.revision, event.changes.size(), event.author),
              std::tuple(revision, size_t{2}, "tester"));
    EXPECT_EQ(Must(resumed.Next()), event);
  }
  ASSERT_OK(client.DeleteScene("test"));
  EXPECT_FAILS(watch.Next(), "SCENE_NOT_FOUND", "was deleted");
}

TEST_F(Guarantee, Durable) {
  const Scratch folder;
  const auto visit = [&](const Edit& edit) {
    TestServer stored = Must(StartProcess({"--data-dir", folder.path()}));
    const RemoteScene kept = Must(Must(Client::Connect({stored.address()})).OpenScene("kept"));
    const Position position = Must(kept.Commit(edit)).position;
    stored.Stop(SIGKILL);
    return position;
  };
  const Position first = visit(Edit().CreateNode("a", {}));
  EXPECT_EQ(visit(Edit().DeleteNode("a").Volatile()), (Position{first.epoch, 2}));
  EXPECT_NE(visit(Edit()).epoch, first.epoch);
}

TEST_F(Guarantee, ReadYourWritesInPixels) {
  SetStage();
  const Position first = Commit(
      Edit().SetNode("left", Card("red", {-2, 0, 0})).SetNode("right", Card("red", {2, 0, 0})));
  const Position last{first.epoch, first.revision + 60};
  auto waiting = std::async(std::launch::async, [&] {
    return scene.Render({.shot = {1200, 1000},
                         .codec = Codec::kRaw,
                         .min_position = last,
                         .depth = true,
                         .ids = true});
  });

  // Each revision gives both cards a colour that says which revision it is.
  Player player = Play({.shot = {64, 64},
                        .stream = {.codecs = {Codec::kRaw}, .max_fps = 1000},
                        .min_position = {0, first.revision + 1}});
  Pipeline pipeline = Must(scene.OpenPipeline());
  for (uint32_t revision = first.revision + 1; revision <= last.revision; ++revision) {
    const std::string id = std::to_string(revision);
    const Node patch{.mesh = Mesh{.material = id}};
    ASSERT_OK(pipeline.Send(Edit()
                                .UpdateNode("left", patch)
                                .SetMaterial(id, {.base_color = Rgb(revision * 4), .unlit = true})
                                .UpdateNode("right", patch)));
    if (revision % 4 != 0) continue;
    const Frame frame = Must(player.WaitFor({first.epoch, revision - 1}));
    for (const uint32_t x : {19, 45})
      EXPECT_PIXEL(frame.ToImage(), x, 32, frame.info().position.revision * 4);
  }

  // Each of its three images is larger than one message may be.
  const Still still = Must(waiting.get());
  EXPECT_EQ(still.info.position.revision, last.revision);
  EXPECT_PIXEL(Must(DecodeStill(still)), 800, 500, last.revision * 4);
  EXPECT_EQ(still.NodeAt(800, 500), "right");
  EXPECT_NEAR(still.depth.at(500 * 1200 + 800), 5, 1e-4);
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      scene.Render({.min_position = {0, 1000}, .timeout = 200ms}).status()));
}

TEST_F(Guarantee, Fresh) {
  SetStage();
  const uint64_t rendered = Stat("frames_rendered");
  View view = Must(scene.OpenView(
      {.shot = {64, 64},
       .stream = {.codecs = {Codec::kPng}, .max_fps = 1000, .max_frames_in_flight = 2}}));
  // A still queues behind any frame that an edit has started, so it shows that there was time for
  // one.
  Position position;
  for (int i = 0; i < 20; ++i) {
    position = Commit(Edit().SetNode("card", Card("red", {0.1 * i, 0, 0})));
    Render();
  }
  EXPECT_EQ(Stat("frames_rendered"), rendered + 20 + 2);
  ASSERT_OK(view.Next());
  ASSERT_OK(view.Next());
  const Packet next = Must(view.Next());
  EXPECT_EQ(next.number, 3);
  EXPECT_EQ(next.info.position.revision, position.revision);

  EXPECT_TRUE(absl::IsDeadlineExceeded(view.Next(500ms).status()));
  EXPECT_EQ(Stat("frames_sent"), 3);
  EXPECT_EQ(Stat("frames_rendered"), rendered + 20 + 3);
}

TEST_F(Guarantee, PrivateViews) {
  SetStage();
  const Asset model = Must(scene.Upload(
      SampleGltf()
          .With("/extensions", R"({"KHR_materials_variants": {"variants": [{"name": "plain"}]}})")
          .With("/materials/1", R"({"extensions": {"KHR_materials_unlit": {}}})")
          .With("/meshes/0/primitives/0/extensions",
                R"({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}})")
          .Glb()));
  const Position position =
      Commit(Edit()
                 .SetNode("a", Card("red", {-3, 0, 0}))
                 .SetNode("b", Card("red"))
                 .SetNode("c", Card("green", {3, 0, 0}))
                 .SetNode("d", {.position = {0, 3, 0}, .model = Model{model}}));
  Player plain = Play({.shot = {100, 100}, .stream = {.codecs = {Codec::kRaw}}});
  Player own = Play(
      {.shot = {.width = 200,
                .height = 100,
                .viewpoint = FreeCamera{.position = {-1, 0, 5}, .lens = Camera{.fov_degrees = 90}},
                .nodes = {{"a", {.visible = false}},
                          {"b", {.material = "blue"}},
                          {"d", {.variant = "plain"}}},
                .materials = {{"green", {.base_color = Rgb(0xffff00)}}}},
       .stream = {.codecs = {static_cast<Codec>(99), Codec::kPng}}});
  for (int round = 0; round < 2; ++round) {
    const Position now = round == 0 ? position : Commit(Edit().SetNode("other", {}));
    const Frame frame = Must(own.WaitFor(now));
    EXPECT_EQ(frame.info().codec, Codec::kPng);
    EXPECT_EQ(frame.info().world_from_camera[3], glm::dvec4(-1, 0, 5, 1));
    EXPECT_NEAR(frame.info().clip_from_camera[0][0], 0.5, 1e-12);
    EXPECT_PIXEL(frame.ToImage(), 80, 50, 0x000000);
    EXPECT_PIXEL(frame.ToImage(), 110, 50, 0x0000ff);
    EXPECT_PIXEL(frame.ToImage(), 140, 50, 0xffff00);
    EXPECT_PIXEL(frame.ToImage(), 105, 15, 0xffffff);

    const Image image = Must(plain.WaitFor(now)).ToImage();
    EXPECT_PIXEL(image, 20, 50, 0xff0000);
    EXPECT_PIXEL(image, 50, 50, 0xff0000);
    EXPECT_PIXEL(image, 80, 50, 0x00ff00);
    EXPECT_PIXEL(image, 45, 15, 0xff0000);
  }
  const uint64_t input = Must(own.view().Update({.shot = Shot{30, 20}}));
  EXPECT_EQ(Must(own.Next()).packet().input_sequence, input);
  EXPECT_EQ(Must(scene.Info()).position.revision, position.revision + 1);
}

TEST_F(Guarantee, ContentAddressedAssets) {
  const std::string png = FourColorPng();
  const auto textured = [](const std::string& digest) {
    return Edit()
        .SetMaterial("m", {.base_color_texture = Texture{Asset{digest}}})
        .SetNode("a", Card("m"));
  };
  EXPECT_FAILS(scene.Commit(textured(wire::DigestOf(png))), "ASSET_NOT_FOUND", "upload it first");
  EXPECT_FAILS(Upload(wire::DigestOf(png), png + "!"), "DIGEST_MISMATCH", "");
  EXPECT_EQ(Stat("assets"), 0);

  const Scratch scratch;
  const std::string path = scratch.Write("four.png", png + std::string(3 << 20, '\0'));
  EXPECT_FAILS(scene.Commit(textured(path)), "INVALID_VALUE", "64 lower-case");
  std::vector<uint64_t> progress;
  const auto note = [&](uint64_t done, uint64_t) { progress.push_back(done); };
  const Asset asset = Must(scene.UploadFile(path, note));
  const RemoteScene second = Must(client.CreateScene("second"));
  EXPECT_EQ(Must(second.UploadFile(path, note)), asset);
  EXPECT_THAT(progress, testing::ElementsAre(1 << 20, 2 << 20, 3 << 20, png.size() + (3 << 20)))
      << "sent once, in chunks";

  for (const RemoteScene& user : {scene, second})
    ASSERT_OK(user.Render({.shot = {8, 8}, .edit = textured(asset.sha256)}));
  EXPECT_EQ(Stat("resident_scenes"), 2);
  EXPECT_EQ(Stat("gpu_textures"), 1);
  EXPECT_EQ(client.info().limits.at("asset_retention_seconds"), 3600);
}

TEST_F(Guarantee, UsefulErrors) {
  const absl::Status status =
      scene.Commit(Edit().SetNode("a", {}).SetMaterial("m", {.roughness = 1.5})).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_EQ(ErrorReason(status), "OUT_OF_RANGE");
  EXPECT_EQ(ErrorField(status), "material.roughness");
  EXPECT_EQ(status.message(),
            "operations[1] upsert_material \"m\": material.roughness is 1.5; it must be at least 0 "
            "and at most 1");

  std::string huge;
  for (int i = 0; i < 50'000; ++i) huge += "箱";
  EXPECT_FAILS(scene.Commit(Edit().SetNode(huge, {.parent = huge})), "INVALID_NAME", "...");
  v1::CommitRequest newer = Request(Edit().SetNode("a", {}), Connect(), 1);
  v1::Operation::GetReflection()
      ->MutableUnknownFields(newer.mutable_operations(0))
      ->AddVarint(500, 1);
  EXPECT_FAILS(Send(newer), "UNKNOWN_FIELD", "#500");

  EXPECT_THAT(client.info().features, testing::IsSupersetOf({"node.light", "operation.step"}));
  EXPECT_THAT(client.info().codecs,
              testing::ElementsAre(Codec::kH264, Codec::kJpeg, Codec::kPng, Codec::kRaw));
  EXPECT_EQ(client.info().limits.at("max_nodes"), 1'000'000);
  for (int i = 0; i < 120; ++i) ASSERT_OK(client.CreateScene("s" + std::to_string(i)));
  EXPECT_EQ(Must(transport.Call(&Stub::ListScenes, "", v1::ListScenesRequest())).scenes_size(),
            100);
  EXPECT_EQ(Must(client.ListScenes()).size(), 121);
}

}  // namespace
}  // namespace scenecast::test
