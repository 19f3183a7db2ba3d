// Servers on one database, called directly: forwarding, loading and unloading, and copying in.

#include "tests/support/fleet_test.h"

#include <future>

#include <grpcpp/create_channel.h>

#include "client-sdk/src/files.h"
#include "scenecast/v1/fleet.grpc.pb.h"
#include "scenecast/v1/service.grpc.pb.h"
#include "tests/support/test_viewer.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

using Fleet = FleetTest;

TEST_F(Fleet, EveryKindOfCallIsForwardedToTheOwner) {
  ASSERT_OK(fleet->StartAll());
  const RemoteScene home = Enter(0);
  const RemoteScene scene = Enter(1);
  EXPECT_FAILS(At(1).CreateScene("test"), "ALREADY_EXISTS", "");
  Presence presence = Must(scene.Join());
  const Mirror mirror = Must(scene.OpenMirror());
  InputWatch inputs = Must(scene.WatchInput());
  ParticleWatch particles = Must(scene.WatchParticles());
  ASSERT_OK(scene.WatchContacts());
  const Asset model = Must(scene.Upload(GridGltf(200).Glb()));
  Pipeline pipeline = Must(scene.OpenPipeline());
  for (int i = 0; i < 100; ++i) ASSERT_OK(pipeline.Send(Link(0, i)));
  ASSERT_OK(pipeline.Flush());
  const Position last = Must(scene.Commit(Edit()
                                              .SetScene({.clock = ClockMode::kManual})
                                              .SetNode("model", {.model = Model{model}})
                                              .SetNode("fire", {.effect = PlayEffect{"fire"}})
                                              .Step(0.5)))
                            .position;
  EXPECT_EQ(last.revision, 101);
  ASSERT_OK(mirror.WaitFor(last));
  EXPECT_EQ(mirror.Read().scene, Must(home.Read()).scene);
  EXPECT_EQ(Must(scene.Read()).scene, Must(home.Read()).scene);
  EXPECT_FALSE(Must(particles.Next()).events.empty());
  EXPECT_EQ(Must(scene.CountParticles()), Must(home.CountParticles()));
  EXPECT_EQ(Must(scene.GetBounds()), Must(home.GetBounds()));
  EXPECT_EQ(Must(scene.GetPoses({"model"})), Must(home.GetPoses({"model"})));
  EXPECT_EQ(Must(scene.DescribeModel("model")), Must(home.DescribeModel("model")));
  EXPECT_OK(scene.CastRay({.origin = {0, 9, 0}, .direction = {0, -1, 0}}));
  EXPECT_EQ(Must(scene.GetRoster()), Must(home.GetRoster()));
  EXPECT_TRUE(Must(scene.Render({.shot = {32, 32}})).data ==
              Must(home.Render({.shot = {32, 32}})).data);
  const TestViewer hand({.address = fleet->address(1)});
  EXPECT_EQ(Must(inputs.Next()).events.at(0).viewer, hand.view.viewer());
  ASSERT_OK(scene.CreateCheckpoint("c"));
  EXPECT_EQ(Must(scene.ListCheckpoints()).size(), 1);
  EXPECT_OK(scene.DeleteCheckpoint("c"));
  const Scratch folder;
  EXPECT_OK(scene.Export(folder.path() / "all.scenecast"));

  // Refusals arrive whole.
  const absl::Status refused = scene.Commit(Edit().SetNode("a", {}).DeleteNode("modle")).status();
  EXPECT_EQ(refused, home.Commit(Edit().SetNode("a", {}).DeleteNode("modle")).status());
  EXPECT_FAILS(scene.OpenView({.shot = {.width = 8, .height = 8, .viewpoint = "none"}}),
               "NODE_NOT_FOUND", "none");

  EXPECT_EQ(Must(scene.Info()).server, fleet->address(0));
  EXPECT_EQ(Stat(1, "scenes") + Stat(1, "frames_sent") + Stat(1, "commits"), 0);
  ASSERT_OK(At(1).DeleteScene("test"));
  EXPECT_FAILS(mirror.WaitFor({0, 1000}), "SCENE_NOT_FOUND", "");
  EXPECT_TRUE(Eventually([&] { return absl::IsNotFound(hand.view.status()); }));
  EXPECT_FAILS(home.Info(), "SCENE_NOT_FOUND", "");
}

TEST_F(Fleet, TwoServersNeverForkAScene) {
  ASSERT_OK(fleet->StartAll());
  for (int round = 0; round < 20; ++round) {
    const auto write = [&](int place) {
      return Must(Enter(place, std::to_string(round)).Commit(Link(place, 0))).position;
    };
    auto other = std::async(std::launch::async, write, 1);
    const Position mine = write(0);
    const Position theirs = other.get();
    EXPECT_EQ(mine.epoch, theirs.epoch);
    EXPECT_EQ(mine.revision + theirs.revision, 3);
  }
  EXPECT_EQ(Stat(0, "scenes") + Stat(1, "scenes"), 20);
}

TEST_F(Fleet, ScenesAreUnloadedWhenIdleOrCrowdedOutAndComeBackAsTheyWere) {
  ASSERT_OK(fleet->Start(0, {"--unload-after-seconds", "1"}));
  ASSERT_OK(fleet->Start(1, {"--max-scenes", "2"}));
  const Mirror held = Must(Enter(0, "held").OpenMirror());
  ASSERT_OK(At(0).CreateScene("fleeting", {.ephemeral = true}));
  const RemoteScene scene = Enter(0);
  const Asset model = Must(scene.Upload(SampleGltf().Glb()));
  ASSERT_OK(scene.Commit(Edit().SetNode("model", {.model = Model{model}})));
  const Position last = Must(scene.Commit(Link(0, 0).Volatile())).position;
  ASSERT_TRUE(Eventually([&] { return !fleet->OwnerOf("test"); }));
  const std::vector<SceneInfo> listed = Must(At(1).ListScenes());
  ASSERT_EQ(listed.size(), 3);
  EXPECT_EQ(listed[0].server + listed[1].server + listed[2].server,
            fleet->address(0) + fleet->address(0));
  EXPECT_EQ(listed[2].position, last);
  EXPECT_EQ(listed[2].nodes, 2);
  EXPECT_EQ(Stat(1, "scenes"), 0) << "a list loads nothing";

  EXPECT_EQ(Must(Enter(1).Read()).position, last);
  EXPECT_EQ(fleet->OwnerOf("test"), 1);
  EXPECT_EQ(Must(scene.Commit(Link(0, 1))).position.revision, 3) << "its token still holds";
  const Mirror second = Must(Enter(1, "second").OpenMirror());
  const Mirror third = Must(Enter(1, "third").OpenMirror());
  EXPECT_EQ(fleet->OwnerOf("test"), std::nullopt);
  EXPECT_FAILS(At(1).GetScene("test"), "LIMIT_EXCEEDED", "max_scenes");
  EXPECT_EQ(Must(scene.Read()).scene.nodes.size(), 2);

  EXPECT_EQ(fleet->server(0).Stop(), 0);
  EXPECT_FAILS(At(1).GetScene("fleeting"), "SCENE_NOT_FOUND", "");
}

TEST_F(Fleet, IdleScenesGiveUpTheirMemoryAndBusyOnesKeepIt) {
  Edit large;
  for (int i = 0; i < 1000; ++i) large.SetNode(std::to_string(i), {});
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(Enter(0, "a").Commit(large));
  const uint64_t limit = Stat(0, "scene_memory_bytes") * 5 / 2;
  ASSERT_OK(fleet->Start(0, {"--max-scene-memory-bytes", std::to_string(limit)}));
  for (const char* name : {"b", "c", "d"}) ASSERT_OK(Enter(0, name).Commit(large));
  EXPECT_EQ(fleet->OwnerOf("b"), std::nullopt);

  const Mirror first = Must(Enter(0, "a").OpenMirror());
  const Mirror second = Must(Enter(0, "b").OpenMirror());
  EXPECT_EQ(Stat(0, "scenes"), 2);
  EXPECT_FAILS(At(0).GetScene("c"), "LIMIT_EXCEEDED", "max_scene_memory_bytes");
  EXPECT_LE(Stat(0, "scene_memory_bytes"), limit);

  ASSERT_OK(fleet->Start(0, {"--max-scene-memory-bytes", "1000"}));
  EXPECT_EQ(Must(Enter(0, "a").Read()).scene.nodes.size(), 1000) << "alone it opens anyway";
}

TEST_F(Fleet, IdleScenesGiveUpTheMemoryOfTheirAssets) {
  // Each image decodes to 1 MiB.
  ASSERT_OK(fleet->Start(0, {"--max-asset-memory-bytes", "2600000"}));
  for (uint32_t i = 0; i < 4; ++i) {
    const RemoteScene scene = Enter(0, std::to_string(i));
    const Asset image = Must(scene.Upload(Png(512, std::vector<uint32_t>(size_t{512} * 512, i))));
    ASSERT_OK(scene.Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{image}})));
  }
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(Must(Enter(0, std::to_string(i)).Read()).scene.materials.size(), 1);
  // So do uploads that nothing uses yet, which are still there when something does.
  const RemoteScene scene = Enter(0);
  const Asset early = Must(scene.Upload(FourColorPng()));
  for (const char fill : {'a', 'b', 'c'}) ASSERT_OK(scene.Upload(std::string(1'500'000, fill)));
  EXPECT_OK(scene.Commit(Edit().SetMaterial("m", {.base_color_texture = Texture{early}})));
}

TEST_F(Fleet, ScenesExpireWhetherOrNotTheyAreLoaded) {
  ASSERT_OK(fleet->StartAll());
  ASSERT_OK(At(0).CreateScene("unloaded", {.expire_after_seconds = 3}));
  ASSERT_OK(At(0).CreateScene("lasting", {.expire_after_seconds = 1000}));
  ASSERT_OK(At(1).CreateScene("loaded", {.expire_after_seconds = 1}));
  EXPECT_EQ(fleet->server(0).Stop(), 0);
  const Client client = At(1);
  EXPECT_TRUE(Eventually([&] { return Must(client.ListScenes()).size() == 1; }));
  EXPECT_OK(client.GetScene("lasting"));
}

TEST_F(Fleet, ACopyComesFromAnotherServerWithItsAssets) {
  ASSERT_OK(fleet->StartAll());
  const RemoteScene source = Enter(0);
  ASSERT_OK(source.Commit(
      Edit().SetNode("model", {.model = Model{Must(source.Upload(SampleGltf().Glb()))}})));
  ASSERT_OK(source.CreateCheckpoint("early"));
  ASSERT_OK(source.Commit(Link(0, 0).Volatile()));
  const RemoteScene copy = Must(At(1).CreateScene("copy", {.copy_of = "test"}));
  EXPECT_EQ(Must(copy.Read()).scene, Must(source.Read()).scene);
  EXPECT_TRUE(Must(copy.Render({.shot = {32, 32}})).data ==
              Must(source.Render({.shot = {32, 32}})).data);
  EXPECT_EQ(
      Must(Must(At(1).CreateScene("early", {.copy_of = "test", .checkpoint = "early"})).Info())
          .nodes,
      1);
  EXPECT_FAILS(At(1).CreateScene("x", {.copy_of = "test", .checkpoint = "late"}),
               "CHECKPOINT_NOT_FOUND", "late");
  EXPECT_FAILS(At(1).CreateScene("x", {.copy_of = "x"}), "SCENE_NOT_FOUND", "copy_of");
  EXPECT_EQ(fleet->OwnerOf("copy"), 1);
}

TEST_F(Fleet, AShaderThatOneServerAcceptedIsNotTriedAgainByAnother) {
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(fleet->Start(1, {"--max-shader-milliseconds", "1"}));
  const auto shade = [](const RemoteScene& scene, const std::string& red) {
    const Asset code =
        Must(scene.Upload("void shadeSurface(inout Surface s) { s.color.r = " + red + "; }"));
    return scene.Commit(Edit().SetMaterial("m", {.shader = Shader{code}}));
  };
  ASSERT_OK(shade(Enter(0, "followed"), "0.1"));
  EXPECT_OK(Enter(1, "followed").OpenView({.shot = {8, 8}, .replica = 1}));
  ASSERT_OK(shade(Enter(0, "copied"), "0.2"));
  EXPECT_OK(At(1).CreateScene("copy", {.copy_of = "copied"}));
  ASSERT_OK(shade(Enter(0, "moved"), "0.3"));
  EXPECT_EQ(fleet->server(0).Stop(), 0);
  EXPECT_FAILS(shade(Enter(1, "moved"), "0.4"), "LIMIT_EXCEEDED", "max_shader_milliseconds");
}

TEST_F(Fleet, TheListNamesOwnersAndATestsOwnServerStaysOut) {
  ASSERT_OK(fleet->StartAll());
  Enter(1);
  EXPECT_THAT(test::Run({{Program("scenecast"), "--server", fleet->address(0), "list"}}).out,
              testing::EndsWith(", on " + fleet->address(1) + "\n"));
  setenv("SCENECAST_STORE", fleet->database().url().c_str(), 1);
  const TestServer own = Must(StartProcess({}));
  unsetenv("SCENECAST_STORE");
  EXPECT_TRUE(Must(Must(Client::Connect({.address = own.address()})).ListScenes()).empty());
}

TEST_F(Fleet, ADamagedSceneSaysSoAndCanBeDeleted) {
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(Enter(0).Commit(Link(0, 0)));
  ASSERT_OK(fleet->Start(0));
  Must(fleet->database().Sql("UPDATE scenecast.log SET bytes = 'x'"));
  EXPECT_FAILS(At(0).OpenScene("test"), "DATA_DAMAGED", "does not open");
  ASSERT_OK(At(0).DeleteScene("test"));
  EXPECT_EQ(Must(Enter(0).Info()).nodes, 0);
}

TEST_F(Fleet, TokensAndTlsHoldBetweenServersAndTheirOwnServiceIsClosed) {
  const Scratch folder;
  const TlsOptions tls = Must(MakeCertificate(folder.path() / "fleet"));
  const std::string tokens = folder.Write(
      "tokens.json", R"([{"name": "ann", "role": "admin", "sha256": ")" + wire::DigestOf("ann") +
                         R"("}, {"name": "bob", "role": "viewer", "sha256": ")" +
                         wire::DigestOf("bob") + R"("}])");
  const auto as = [&](size_t place, const std::string& token) {
    return ClientOptions{.address = fleet->address(place), .token = token, .tls = tls};
  };
  for (size_t place = 0; place < 2; ++place)
    ASSERT_OK(fleet->Start(place, {"--tokens", tokens, "--tls-cert", tls.cert, "--tls-key", tls.key,
                                   "--tls-client-ca", tls.ca, "--peer-ca", tls.ca}));
  ASSERT_OK(Must(Client::Connect(as(0, "ann"))).CreateScene("test"));
  EXPECT_EQ(
      Must(Must(Must(Client::Connect(as(1, "ann"))).GetScene("test")).Commit(Link(0, 0))).author,
      "ann");
  EXPECT_FAILS(Must(Must(Client::Connect(as(1, "bob"))).GetScene("test")).Commit(Link(0, 1)),
               "PERMISSION_DENIED", "");
  EXPECT_EQ(TestViewer(as(1, "bob"), /*replica=*/1).frame.info.position.revision, 1);

  ASSERT_OK(fleet->Start(0));
  const auto stub = v1::Fleet::NewStub(
      grpc::CreateChannel(fleet->address(0), grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  context.AddMetadata(wire::kFleetHeader, "a guess");
  v1::CopySceneRequest request;
  request.set_scene("test");
  EXPECT_EQ(stub->CopyScene(&context, request)->Finish().error_code(), grpc::PERMISSION_DENIED);
}

// The SDK leaves the header out for replica 0, so this does without it.
struct ViewOfReplicaZero {
  ViewOfReplicaZero(const ClientOptions& server, const std::string& scene)
      : stub(v1::Scenecast::NewStub(grpc::CreateChannel(
            server.address, server.tls ? grpc::SslCredentials({Must(ReadFile(server.tls->ca))})
                                       : grpc::InsecureChannelCredentials()))) {
    context.AddMetadata(wire::kSceneHeader, scene);
    context.AddMetadata(wire::kReplicaHeader, "0");
    stream = stub->View(&context);
    v1::ViewRequest request;
    request.mutable_open()->set_scene(scene);
    request.mutable_open()->mutable_shot()->set_width(16);
    request.mutable_open()->mutable_shot()->set_height(16);
    v1::ViewEvent response;
    EXPECT_TRUE(stream->Write(request) && stream->Read(&response) && response.has_opened());
  }

  std::unique_ptr<v1::Scenecast::Stub> stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ViewRequest, v1::ViewEvent>> stream;
};

TEST_F(Fleet, ReplicaZeroIsTheOwner) {
  ASSERT_OK(fleet->StartAll());
  Enter(0);
  const ViewOfReplicaZero view({.address = fleet->address(1)}, "test");
  EXPECT_EQ(Stat(0, "open_views"), 1);
  EXPECT_EQ(Stat(1, "followed_scenes"), 0);
}

TEST_F(Fleet, TheProxySendsReplicaZeroStraightToTheOwner) {
  ASSERT_OK(fleet->StartAll());
  ASSERT_OK(fleet->StartProxy());
  const Client client = Must(Client::Connect(fleet->ThroughProxy()));
  for (int i = 0; i < 12; ++i) {
    const RemoteScene scene = Must(client.CreateScene("scene-" + std::to_string(i)));
    const ViewOfReplicaZero view(fleet->ThroughProxy(), scene.name());
  }
  for (size_t place = 0; place < 2; ++place)
    EXPECT_EQ(Stat(place, "calls_forwarded") + Stat(place, "followed_scenes"), 0);
}

TEST_F(Fleet, OneCommandCopiesADataDirectoryAndCanBeRunAgain) {
  const Scratch folder;
  const std::string data = folder.path() / "data";
  TestServer single = Must(StartProcess({"--data-dir", data}));
  const Client client = Must(Client::Connect({.address = single.address()}));
  const RemoteScene old = Must(client.CreateScene("test"));
  ASSERT_OK(
      old.Commit(Edit()
                     .SetScene({.clock = ClockMode::kManual})
                     .SetNode("model", {.model = Model{Must(old.Upload(SampleGltf().Glb()))}})));
  const std::string picture = Must(old.Render({.shot = {32, 32}})).data;
  ASSERT_OK(old.CreateCheckpoint("with a model"));
  ASSERT_OK(old.Commit(Link(0, 0).DeleteNode("model").Step(1)));
  const Snapshot before = Must(old.Read());
  ASSERT_OK(client.CreateScene("taken"));
  const auto copy = [&](const std::string& from) {
    return test::Run({{Program("scenecast-server"), "--copy", "--data-dir", from},
                      {"SCENECAST_STORE=" + fleet->database().url()}});
  };
  EXPECT_THAT(copy(data).err, HasSubstr("in use by another server"));
  EXPECT_THAT(copy(data + "x").err, HasSubstr("is not a data directory"));
  ASSERT_EQ(single.Stop(), 0);

  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(Enter(0, "taken").Commit(Link(0, 0)));
  const Outcome first = copy(data);
  EXPECT_EQ(first.exit_code, 1);
  EXPECT_THAT(first.out,
              testing::MatchesRegex(
                  "taken: not copied: .* has another scene of that name\ntest: copied\n"));
  EXPECT_EQ(Must(Enter(0, "taken").Info()).nodes, 1);
  ASSERT_OK(At(0).DeleteScene("taken"));
  const Outcome second = copy(data);
  EXPECT_EQ(second.exit_code, 0);
  EXPECT_EQ(second.out, "taken: copied\ntest: copied before\n");

  EXPECT_EQ(Must(At(0).ListScenes()).at(1).position, before.position);
  const RemoteScene scene = Enter(0);
  EXPECT_EQ(Must(scene.Read()).scene, before.scene);
  EXPECT_EQ(Must(scene.Read()).position, before.position);
  EXPECT_TRUE(
      Must(scene.Render({.shot = {32, 32}, .edit = Edit().RestoreCheckpoint("with a model")}))
          .data == picture);
  EXPECT_OK(StartProcess({"--data-dir", data}));
}

TEST_F(Fleet, BadFlagsAreExplainedWithNoPassword) {
  const std::string url = fleet->database().url();
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{"--store", url + "-missing"}, "\\\"scenes-missing\\\" does not exist"},
      {{"--stor", url}, "--help"},
      {{url}, "not expected"},
      {{"--store", "host=x", std::string("password=") + Postgres::kPassword}, "not expected"},
      {{"--copy", "--store", "x", "--data-dir", url}, "--data-dir: a database's URL goes with"},
      {{"--store", url, "--data-dir", "x"}, "only with --copy"},
      {{"--store", url, "--advertise", "0.0.0.0:1"}, "cannot advertise"},
      {{"--store", url, "--blob-cache", "/proc/none"}, "blob cache"},
      {{"--advertise", "x:1"}, "--store"}};
  for (auto [arguments, cause] : cases) {
    arguments.insert(arguments.begin(), {Program("scenecast-server"), "--listen", "127.0.0.1:0"});
    const Outcome outcome = test::Run({arguments});
    EXPECT_NE(outcome.exit_code, 0);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_THAT(outcome.err + outcome.out, testing::Not(HasSubstr(Postgres::kPassword)));
  }
  EXPECT_THAT(test::Run({{Program("scenecast-server"), "--store", url, "--help"},
                         {"SCENECAST_STORE=" + url}})
                  .out,
              testing::Not(HasSubstr(Postgres::kPassword)));
}

}  // namespace
}  // namespace scenecast::test
