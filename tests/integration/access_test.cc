// Tokens, roles, quotas and TLS.

#include <grpcpp/generic/generic_stub.h>

#include "client-sdk/src/transport.h"
#include "tests/support/local_fleet.h"
#include "tests/support/restartable_server.h"
#include "tests/support/samples.h"
#include "tests/support/web_socket.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

std::string TokenOf(const std::string& name) { return name + "-0123456789abcdef"; }

std::string Entry(const std::string& name, const std::string& rest) {
  return R"({"name": ")" + name + R"(", "token": ")" + TokenOf(name) + "\", " + rest + "}";
}

class Access : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_THAT(server.Log(), testing::Not(HasSubstr("0123456789abcdef")));
  }

  std::string WriteTokens(const std::string& more) const {
    const std::string path =
        scratch.Write("new.json", "[" + Entry("admin", R"("role": "admin")") + "," + more + "]");
    std::filesystem::rename(path, scratch.path() / "tokens.json");
    return scratch.path() / "tokens.json";
  }

  Client As(const std::string& name) const {
    return Must(
        Client::Connect({.address = server.address(), .author = "alias", .token = TokenOf(name)}));
  }

  // Sends one message to any method, with the scene's name wherever the message wants it.
  grpc::StatusCode Call(bool web, const google::protobuf::MethodDescriptor* method,
                        const std::string& token, const std::string& scene) const {
    const std::unique_ptr<google::protobuf::Message> request(
        google::protobuf::MessageFactory::generated_factory()
            ->GetPrototype(method->input_type())
            ->New());
    google::protobuf::Message* holder = request.get();
    for (const char* name : {"open", "header"}) {
      if (const auto* field = method->input_type()->FindFieldByName(name))
        holder = request->GetReflection()->MutableMessage(holder, field);
    }
    if (auto* many = dynamic_cast<v1::RenderManyRequest*>(holder)) holder = many->add_scenes();
    if (const auto* field = holder->GetDescriptor()->FindFieldByName("scene"))
      holder->GetReflection()->SetString(holder, field, scene);

    if (web)
      return static_cast<grpc::StatusCode>(
          Must(WebSocket::Open(web_address))->Call(method->name(), token, *request).code());

    const Transport transport({.address = server.address(), .token = token});
    grpc::CompletionQueue queue;
    const auto context = transport.NewContext("", transport.DeadlineAfter());
    const auto call =
        grpc::GenericStub(transport.channel())
            .PrepareCall(context.get(), "/scenecast.v1.Scenecast/" + method->name(), &queue);
    void* tag = nullptr;
    bool ok = false;
    call->StartCall(&tag);
    queue.Next(&tag, &ok);
    grpc::Slice slice(request->SerializeAsString());
    call->WriteLast(grpc::ByteBuffer(&slice, 1), {}, &tag);
    queue.Next(&tag, &ok);
    grpc::ByteBuffer response;
    call->Read(&response, &tag);
    queue.Next(&tag, &ok);
    if (ok) return grpc::OK;
    grpc::Status status;
    call->Finish(&status, &tag);
    queue.Next(&tag, &ok);
    return status.error_code();
  }

  const Scratch scratch{};
  const TestServer server = Must(StartProcess(
      {"--verbose", "--log-format", "json", "--web", "127.0.0.1:0", "--tokens",
       WriteTokens(
           Entry("wall", R"("role": "pixels")") + "," +
           Entry("viewer", R"("role": "viewer", "max_client_views": 1)") + "," +
           Entry("editor", R"("role": "editor")") + "," +
           Entry("artist", R"("role": "editor", "shaders": true)") + "," +
           Entry("crowd",
                 R"("role": "viewer", "max_client_calls": 2, "max_client_connections": 1)") +
           "," + Entry("gardener", R"("role": "editor", "subtree": "garden")") + "," +
           Entry("tenant", R"("role": "admin", "scenes": ["rented-*"])") + "," +
           Entry(
               "frugal",
               R"("role": "editor", "max_client_commit_rate": 0, "max_client_upload_bytes": 10)"))}));
  const RemoteScene scene = Must(As("admin").CreateScene("test"));
  const std::string web_address = As("admin").info().web_address;
};

TEST_F(Access, NewShaderCodeNeedsItsOwnPermission) {
  const RemoteScene edited = Must(As("editor").GetScene("test"));
  const Shader surface{
      Must(edited.Upload("uniform float k; void moveVertex(inout MeshVertex v) {}"))};
  const Shader effect{Must(edited.Upload("vec4 effect(vec2 uv) { return vec4(1.0); }"))};
  const Edit edit = Edit().SetMaterial("m", {.shader = surface});
  EXPECT_FAILS(edited.Commit(edit), "PERMISSION_DENIED", "\"shaders\": true");
  const RenderOptions still{
      .shot = {8, 8, FreeCamera{.lens = Camera{.post = Post{.effects = {effect}}}}}};
  EXPECT_FAILS(edited.Render(still), "PERMISSION_DENIED", "shaders");
  EXPECT_OK(Must(As("artist").GetScene("test")).Commit(edit));
  EXPECT_OK(edited.Commit(Edit().SetMaterial("again", {.shader = surface}))) << "it runs already";
  EXPECT_OK(scene.Render(still));
}

TEST_F(Access, AnEditorMayBringAGraphAndAViewerMaySetItsInputs) {
  const MaterialGraph graph{.inputs = {{"glow", {{1}}}},
                            .outputs = GraphOutputs{.emissive = GraphValue{"glow"}}};
  EXPECT_OK(Must(As("editor").GetScene("test")).Commit(Edit().SetMaterial("m", {.graph = graph})));
  const auto render = [&](const char* token, const MaterialGraph& patch) {
    return Must(As(token).GetScene("test"))
        .Render({.shot = {.width = 8, .height = 8, .materials = {{"m", {.graph = patch}}}}});
  };
  const Model model{
      .asset = Must(scene.Upload(SampleGltf().With("/materials/0/name", "\"paint\"").Glb())),
      .materials = {{"paint", {.graph = graph}}}};
  EXPECT_OK(scene.Commit(Edit().SetNode("car", {.visible = false, .model = model})));
  const auto on_model = [&](const MaterialGraph& patch) {
    const NodeOverride change{.materials = {{"paint", {.graph = patch}}}};
    return Must(As("viewer").GetScene("test"))
        .Render({.shot = {.width = 8, .height = 8, .nodes = {{"car", change}}}});
  };
  EXPECT_OK(on_model({.inputs = {{"glow", {{2}}}}}));
  EXPECT_FAILS(on_model({.inputs = {{"glow", {{1, 2, 3}}}}}), "PERMISSION_DENIED",
               R"(nodes["car"].materials["paint"].graph would make a new shader)");
  EXPECT_OK(render("editor", graph));
  for (const char* token : {"viewer", "wall"}) {
    EXPECT_OK(render(token, {.inputs = {{"glow", {{2}}}}}));
    EXPECT_FAILS(render(token, graph), "PERMISSION_DENIED", "needs an editor's token");
    EXPECT_FAILS(render(token, {.inputs = {{"glow", {{1, 2, 3}}}}}), "PERMISSION_DENIED",
                 R"(materials["m"].graph would make a new shader)");
  }
}

// Over gRPC if it is false, and over a WebSocket if it is true.
class AccessOnEachTransport : public Access, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(, AccessOnEachTransport, testing::Bool(),
                         [](const auto& info) { return info.param ? "WebSocket" : "Grpc"; });

TEST_P(AccessOnEachTransport, EveryCallWithEveryRoleAndWithNoToken) {
  const std::vector<std::string> roles = {"wall", "viewer", "gardener", "editor", "admin"};
  const std::vector<std::vector<std::string>> added_by_role = {
      {"GetServerInfo", "GetSceneInfo", "Render", "RenderMany", "View"},
      {"Echo", "ListScenes", "ReadScene", "DescribeModel", "Watch", "ListCheckpoints", "Connect",
       "KeepAlive", "Disconnect", "GetRoster", "Attend", "CountParticles", "WatchParticles",
       "WatchContacts", "CastRays", "TraceRays", "FindOverlaps", "GetBounds", "GetPoses"},
      {"Commit", "CommitStream", "FindMissingAssets", "UploadAsset", "ListModelFiles",
       "ListRevisions"},
      {"CreateScene", "CreateCheckpoint", "CreateLink", "ListLinks", "RevokeLink", "DownloadAsset",
       "WatchInput"},
      {"GetStats", "DeleteScene", "DeleteCheckpoint", "PurgeHistory", "Backup"}};
  std::map<std::string, size_t> least;
  for (size_t role = 0; role < roles.size(); ++role) {
    for (const std::string& name : added_by_role[role]) least[name] = role;
  }
  const std::string link = Must(scene.Share()).token;
  const auto* service = google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
      v1::Scenecast::service_full_name());
  ASSERT_NE(service, nullptr);
  ASSERT_EQ(service->method_count(), least.size());
  for (int i = 0; i < service->method_count(); ++i) {
    const auto* method = service->method(i);
    const std::string& name = method->name();
    SCOPED_TRACE(name);
    const std::string target = name == "CreateScene" || name == "DeleteScene" ? "other" : "test";
    const auto call = [&](const std::string& token, const std::string& of) {
      return Call(GetParam(), method, token, of);
    };
    for (const std::string& wrong : {std::string(), TokenOf("stranger"), link + "0"})
      EXPECT_EQ(call(wrong, target), grpc::UNAUTHENTICATED);
    const bool of_a_scene =
        name != "GetServerInfo" && name != "GetStats" && name != "Echo" && name != "ListScenes";
    EXPECT_EQ(call(TokenOf("tenant"), target), of_a_scene ? grpc::PERMISSION_DENIED : grpc::OK);
    EXPECT_EQ(call(link, "test") == grpc::PERMISSION_DENIED, least.at(name) > 0);
    EXPECT_EQ(call(link, "other"), name == "GetServerInfo" ? grpc::OK : grpc::PERMISSION_DENIED);
    for (size_t role = 0; role < roles.size(); ++role) {
      const grpc::StatusCode code = call(TokenOf(roles[role]), target);
      EXPECT_EQ(code == grpc::PERMISSION_DENIED, role < least.at(name)) << roles[role];
      EXPECT_THAT(code, testing::Not(testing::AnyOf(grpc::UNAUTHENTICATED, grpc::UNIMPLEMENTED,
                                                    grpc::UNAVAILABLE)));
    }
  }
  EXPECT_THAT(server.Log(), testing::Not(HasSubstr(link.substr(link.rfind('.')))));
}

TEST_F(Access, AStillWithACommitNeedsAnEditor) {
  EXPECT_FAILS(Must(As("viewer").OpenScene("test")).Render({.shot = {8, 8}, .edit = Edit()}),
               "PERMISSION_DENIED", "an editor");
}

TEST_F(Access, AWebSocketSharesItsTokensQuotasAndEndsWithTheToken) {
  v1::ViewRequest request;
  request.mutable_open()->set_scene("test");
  request.mutable_open()->mutable_shot()->set_width(8);
  request.mutable_open()->mutable_shot()->set_height(8);
  const auto socket = Must(WebSocket::Open(web_address));
  socket->Start("View", TokenOf("viewer"));
  socket->Send(request);
  ASSERT_TRUE(socket->Read().value().has_message());
  EXPECT_FAILS(Must(As("viewer").GetScene("test")).OpenView({.shot = {8, 8}}), "LIMIT_EXCEEDED",
               "max_client_views");
  WriteTokens(Entry("other", R"("role": "viewer")"));
  EXPECT_FAILS(socket->Finish(), "", "token has changed");
}

TEST_F(Access, ASubtreeTokenChangesNothingOutsideIt) {
  ASSERT_OK(scene.Commit(Edit()
                             .SetScene({.clock = ClockMode::kManual})
                             .SetNode("house", {.effect = PlayEffect{"fire"}})
                             .SetNode("garden", {})));
  ASSERT_OK(scene.CreateCheckpoint("bare"));
  ASSERT_OK(scene.Commit(Edit().SetNode("roof", {})));
  const RemoteScene garden = Must(As("gardener").OpenScene("test"));
  const Edit plant = Edit()
                         .SetMaterial("garden.leaf", {})
                         .SetNode("rose", {.parent = "garden"})
                         .UpdateNode("garden", {.opacity = 0.5});
  EXPECT_EQ(Must(garden.Commit(plant)).author, "gardener");
  for (const Edit& edit :
       {Edit().SetNode("weed", {}), Edit().UpdateNode("house", {.parent = "garden"}),
        Edit().UpdateNode("rose", {.parent = "house"}),
        Edit().UpdateNode("garden", {.parent = "house"}), Edit().DeleteSubtree("garden"),
        Edit().OwnNode("garden"), Edit().LockNode("house", 1),
        Edit().MoveNodes({.ids = {"house"}, .scales = {2, 2, 2}}), Edit().SetMaterial("brick", {}),
        Edit().SetScene({.clock = ClockMode::kRealtime}), Edit().ClearScene(), Edit().Step(1),
        Edit().StopParticles("house"), Edit().SpawnEffect({.effect = "fire"}),
        Edit().RestoreCheckpoint("bare"), Edit().PushBody({"house"})}) {
    EXPECT_FAILS(garden.Commit(edit), "PERMISSION_DENIED", "subtree of \"garden\"");
    EXPECT_FAILS(garden.Render({.shot = {8, 8}, .edit = edit}), "PERMISSION_DENIED", "subtree");
  }
  EXPECT_OK(garden.Commit(Edit().Undo()));
}

TEST_F(Access, OnlyEditorsGrabUnlessTheSceneLetsAnyone) {
  ASSERT_OK(scene.Commit(
      Edit()
          .SetScene({.clock = ClockMode::kManual})
          .SetNode("ball",
                   {.mesh = Mesh{Sphere{}}, .collider = Collider{Sphere{}}, .body = Body{}})));
  const auto held_by = [&](const std::string& who) {
    View view = Must(Must(As(who).GetScene("test")).OpenView({.shot = {20, 20}}));
    Must(view.Next());
    Must(view.Send({PointerInput{.phase = PointerPhase::kDown, .pixel = {10, 10}}}));
    return Must(view.NextTouch()).held;
  };
  EXPECT_EQ(held_by("viewer"), "");
  EXPECT_EQ(held_by("gardener"), "");
  ASSERT_OK(scene.Commit(Edit().SetScene({.physics = Physics{.grab = Grabbing{.anyone = true}}})));
  EXPECT_EQ(held_by("viewer"), "ball");
}

TEST_F(Access, ADigestAloneOpensNothingOfAnotherScene) {
  const Material secret{.base_color_texture = Texture{Must(scene.Upload(FourColorPng()))}};
  ASSERT_OK(scene.Commit(Edit().SetMaterial("m", secret)));
  const Client tenant = As("tenant");
  const RemoteScene rented = Must(tenant.CreateScene("rented-1"));
  ASSERT_OK(rented.Commit(Edit().SetMaterial("m", {})));
  const Shot peek{.width = 8, .height = 8, .materials = {{"m", secret}}};
  EXPECT_FAILS(rented.Commit(Edit().SetMaterial("m", secret)), "ASSET_NOT_FOUND", "");
  EXPECT_FAILS(rented.Render({.shot = peek}), "ASSET_NOT_FOUND", "");
  EXPECT_FAILS(rented.OpenView({.shot = peek}), "ASSET_NOT_FOUND", "");
  View view = Must(rented.OpenView({.shot = {8, 8}, .stream = {.paused = true}}));
  ASSERT_OK(view.Update({.shot = peek}));
  EXPECT_FAILS(view.Next(), "ASSET_NOT_FOUND", "");
  const Transport transport({.address = server.address(), .token = TokenOf("tenant")});
  v1::DownloadAssetRequest request;
  request.set_scene("rented-1");
  request.set_sha256(wire::DigestOf(FourColorPng()));
  const auto context = transport.NewContext("", transport.DeadlineAfter());
  EXPECT_EQ(transport.stub().DownloadAsset(context.get(), request)->Finish().error_code(),
            grpc::NOT_FOUND);
  EXPECT_FAILS(tenant.CreateScene("rented-2", {.copy_of = "test"}), "PERMISSION_DENIED", "");
  EXPECT_EQ(Must(tenant.ListScenes()).size(), 1);

  ASSERT_OK(rented.Upload(FourColorPng()));
  EXPECT_OK(rented.Commit(Edit().SetMaterial("m", secret)));
}

TEST_F(Access, QuotasAreForEachToken) {
  const RemoteScene frugal = Must(As("frugal").OpenScene("test"));
  EXPECT_FAILS(frugal.Commit(Edit()), "LIMIT_EXCEEDED", "max_client_commit_rate");
  EXPECT_OK(frugal.Upload("12345678"));
  EXPECT_FAILS(frugal.Upload("87654321"), "LIMIT_EXCEEDED", "max_client_upload_bytes");
  const View only = Must(Must(As("viewer").OpenScene("test")).OpenView({.shot = {8, 8}}));
  EXPECT_FAILS(Must(As("viewer").OpenScene("test")).OpenView({.shot = {8, 8}}), "LIMIT_EXCEEDED",
               "max_client_views");
  EXPECT_OK(frugal.OpenView({.shot = {8, 8}}));
}

TEST_F(Access, OneTokenCannotTakeAllTheCallsOrConnections) {
  const RemoteScene first = Must(As("crowd").OpenScene("test"));
  const Presence present = Must(first.Join());
  EXPECT_FAILS(Must(As("crowd").OpenScene("test")).Join(), "LIMIT_EXCEEDED",
               "max_client_connections");
  const Watch watch = Must(first.OpenWatch());
  EXPECT_FAILS(first.Info(), "LIMIT_EXCEEDED", "max_client_calls");
  EXPECT_OK(scene.Commit(Edit()));
}

TEST_F(Access, WithdrawingATokenEndsItsStreamsWithNoRestart) {
  const RemoteScene watched = Must(As("viewer").OpenScene("test"));
  const Mirror mirror = Must(watched.OpenMirror());
  const Mirror kept = Must(scene.OpenMirror());
  WriteTokens("{" + TokenOf("broken"));
  EXPECT_TRUE(Eventually(
      [&] { return server.Log().find("keeping the earlier tokens") != std::string::npos; }));
  EXPECT_OK(watched.Info());
  WriteTokens(R"({"name": "new", "role": "viewer", "sha256": ")" + wire::DigestOf(TokenOf("new")) +
              "\"}");
  EXPECT_FAILS(mirror.WaitFor({0, 1}), "UNAUTHENTICATED", "");
  EXPECT_OK(As("new").ListScenes());
  EXPECT_OK(kept.WaitFor(Must(scene.Commit(Edit().SetNode("a", {}))).position));
}

TEST(Tls, BothSidesAreChecked) {
  const Scratch scratch;
  const auto make = [&](const std::string& name) {
    return Must(MakeCertificate(scratch.path() / name));
  };
  const TlsOptions own = make("server");
  const TlsOptions known = make("known");
  const TlsOptions stranger = make("stranger");
  for (const bool mutual : {false, true}) {
    std::vector<std::string> flags = {"--tls-cert", own.cert, "--tls-key", own.key};
    if (mutual) flags.insert(flags.end(), {"--tls-client-ca", known.cert});
    const TestServer server = Must(StartProcess(flags));
    const auto connects = [&](const std::optional<TlsOptions>& tls) {
      return Client::Connect({.address = server.address(), .tls = tls}).ok();
    };
    EXPECT_TRUE(connects(TlsOptions{own.cert, known.cert, known.key}));
    EXPECT_EQ(connects(TlsOptions{own.cert}), !mutual);
    EXPECT_EQ(connects(TlsOptions{own.cert, stranger.cert, stranger.key}), !mutual);
    EXPECT_FALSE(connects(TlsOptions{stranger.cert, known.cert, known.key}));
    EXPECT_FALSE(connects(std::nullopt));
  }
  EXPECT_FAILS(StartProcess({"--tls-cert", own.cert, "--tls-key", known.key}), "",
               "is the key the certificate's");
}

}  // namespace

}  // namespace scenecast::test
