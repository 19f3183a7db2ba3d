// The server as a program and as a gRPC service.

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "tests/support/heavy_loads.h"
#include "tests/support/raw_client.h"
#include "tests/support/restartable_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

class Server : public RawClientTest {
 protected:
  Server()
      : RawClientTest({"--max-message-bytes", "2000000", "--max-still-memory-bytes", "8000000",
                       "--device", "software", "--encoder", "x264", "--max-frame-seconds", "3"}) {}

  // The first answer of a method whose generated stub Debian does not ship.
  std::string CallRaw(const std::string& method, const std::string& request) const {
    grpc::GenericStub stub(
        grpc::CreateChannel(server.address(), grpc::InsecureChannelCredentials()));
    grpc::CompletionQueue queue;
    const auto context = Context();
    const auto call = stub.PrepareCall(context.get(), method, &queue);
    void* tag = nullptr;
    bool ok = false;
    call->StartCall(&tag);
    queue.Next(&tag, &ok);
    grpc::Slice slice(request);
    call->WriteLast(grpc::ByteBuffer(&slice, 1), {}, &tag);
    queue.Next(&tag, &ok);
    grpc::ByteBuffer response;
    call->Read(&response, &tag);
    queue.Next(&tag, &ok);
    return ok && response.DumpToSingleSlice(&slice).ok() ? std::string(slice.begin(), slice.end())
                                                         : "no answer";
  }
};

Outcome StartWith(const std::vector<std::string>& flags,
                  const std::vector<std::string>& environment = {}) {
  Command command{{Program("scenecast-server")}, environment};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  return test::Run(command);
}

TEST_F(Server, OffersHealthAndReflection) {
  // Field 4 asks for the file that has a symbol.
  EXPECT_THAT(CallRaw("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                      "\x22\x16scenecast.v1.Scenecast"),
              testing::HasSubstr("CommitStream"));
  // Field 1 is the status, and 1 is SERVING.
  EXPECT_EQ(CallRaw("/grpc.health.v1.Health/Check", ""), "\x08\x01");
  // Field 7 asks for the list of services.
  EXPECT_THAT(
      CallRaw("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", "\x3a\x01*"),
      HasSubstr("scenecast.v1.Scenecast"));
}

TEST_F(Server, SaysWhatRendersAndWhatItsLimitsAre) {
  EXPECT_FALSE(client.info().gpu);
  EXPECT_THAT(server.Log(), HasSubstr("rendering in software device=\"" + client.info().device));
  EXPECT_THAT(client.info().h264_encoders, testing::ElementsAre("libx264"));
  EXPECT_EQ(client.info().limits.at("max_message_bytes"), 2'000'000);
  EXPECT_FAILS(
      scene.Commit(Edit().SetNode("a", {.mesh = Mesh{Triangles{std::vector<float>(900'000)}}})),
      "LIMIT_EXCEEDED", "max_message_bytes");
}

TEST_F(Server, DocumentsEveryLimitAndReason) {
  const std::string limits = ReadSource("docs/reference/limits.md");
  for (const auto& [name, value] : client.info().limits)
    EXPECT_THAT(limits, HasSubstr("`" + name + "`"));
  const std::string protocol = ReadSource("docs/reference/protocol.md");
  for (int i = 1; i < v1::Reason_descriptor()->value_count(); ++i) {
    EXPECT_THAT(protocol,
                HasSubstr("`" + v1::Reason_descriptor()->value(i)->name().substr(7) + "`"));
  }
}

TEST_F(Server, RefusesACallThatWasRoutedForAnotherScene) {
  v1::GetSceneInfoRequest request;
  request.set_scene("test");
  EXPECT_FAILS(transport.Call(&Stub::GetSceneInfo, "other", request), "INVALID_NAME",
               "scenecast-scene");
  EXPECT_OK(transport.Call(&Stub::GetSceneInfo, "", request));
  EXPECT_FAILS(client.OpenScene("caf\xc3\xa9"), "INVALID_NAME", "ASCII");
  EXPECT_FAILS(client.GetScene("tset"), "SCENE_NOT_FOUND", "did you mean \"test\"");
}

TEST_F(Server, RefusesBadStillsAndChangesNothing) {
  SetStage();
  const Edit edit = Edit().SetNode("a", {});
  EXPECT_FAILS(scene.Render({.shot = {0, 10}, .edit = edit}), "OUT_OF_RANGE", "shot.width is 0");
  EXPECT_FAILS(scene.Render({.shot = {10, 4'000'000'000}, .edit = edit}), "LIMIT_EXCEEDED",
               "max_still_side");
  EXPECT_FAILS(scene.Render({.shot = {2000, 2000}, .edit = edit}), "LIMIT_EXCEEDED",
               "max_still_memory_bytes");
  EXPECT_FAILS(scene.Render({.codec = Codec::kH264, .edit = edit}), "INVALID_VALUE", "PNG");
  EXPECT_FAILS(
      scene.Render({.shot = {8, 8, FreeCamera{.rotation = glm::dquat(0, 0, 0, 0)}}, .edit = edit}),
      "INVALID_VALUE", "zero quaternion");
  EXPECT_FAILS(scene.Render({.shot = {8, 8, "none"}, .edit = edit}), "NODE_NOT_FOUND",
               "shot.camera");
  EXPECT_FAILS(scene.Render({.shot = {8, 8, "a"}, .edit = edit}), "MISSING_COMPONENT",
               "has no camera");
  EXPECT_FAILS(
      scene.Render({.shot = {.width = 8, .height = 8, .materials = {{"rad", {}}}}, .edit = edit}),
      "MATERIAL_NOT_FOUND", "did you mean \"red\"");
  EXPECT_FAILS(
      scene.Render({.shot = {.width = 8, .height = 8, .nodes = {{"camera", {.variant = "v"}}}}}),
      "MISSING_COMPONENT", "no model");
  EXPECT_EQ(Must(scene.Info()).position.revision, 1);
  EXPECT_OK(
      scene.Render({.shot = {8, 8, "new"}, .edit = Edit().SetNode("new", {.camera = Camera{}})}));
}

TEST_F(Server, APictureThatTakesTooLongFailsByItselfAndIsNamed) {
  EXPECT_FAILS(scene.Render({.shot = {500, 500}, .edit = BlendedLayers(150'000)}), "LIMIT_EXCEEDED",
               "max_frame_seconds");
  EXPECT_THAT(server.Log(), HasSubstr("scene=\"test\""));
  EXPECT_EQ(CallRaw("/grpc.health.v1.Health/Check", ""), "\x08\x01");
  EXPECT_OK(scene.Render({.shot = {8, 8}, .edit = Edit().ClearScene()}));
}

TEST_F(Server, RefusesTextThatIsNotUtf8) {
  EXPECT_FAILS(scene.Commit(Edit().SetNode("caf\xe9", {})), "INVALID_VALUE", "UTF-8");
  EXPECT_FAILS(scene.Commit(Edit().SetNode("a", {.data = {{"k", "\xff"}}})), "INVALID_VALUE",
               "UTF-8");
  EXPECT_FAILS(scene.Render({.shot = {8, 8, "\xff"}}), "INVALID_VALUE", "UTF-8");
  EXPECT_FAILS(client.OpenScene("\xff"), "INVALID_VALUE", "UTF-8");
}

TEST_F(Server, APipelineKeepsItsOrder) {
  Pipeline pipeline = Must(scene.OpenPipeline());
  for (uint64_t i = 0; i < 2000; ++i) {
    ASSERT_OK(pipeline.Send(
        Edit().RequireAbsent({.node = std::to_string(i + 1)}).CreateNode(std::to_string(i), {})));
  }
  EXPECT_EQ(Must(pipeline.Flush()).position.revision, 2000);
}

TEST_F(Server, APortInUseIsRefused) {
  const Outcome outcome = StartWith({"--listen", server.address()});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err,
              HasSubstr("cannot listen on " + server.address() + ": the port is in use"));
}

TEST(ServerStart, NeedsAUsableEglDevice) {
  const Scratch no_drivers;
  for (const Outcome& outcome :
       {StartWith({"--listen", "127.0.0.1:0"},
                  {"__EGL_VENDOR_LIBRARY_DIRS=" + no_drivers.path().string()}),
        StartWith({"--listen", "127.0.0.1:0", "--device", "63"})}) {
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("no usable EGL device"));
    EXPECT_THAT(outcome.err, HasSubstr("libegl-mesa0"));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(ServerStart, CheckRendersAndEncodesOrSaysWhatIsMissing) {
  const Outcome checked =
      StartWith({"--check", "--device", "software", "--encoder", "x264"},
                // An older Mesa then reuses the names of deleted buffers, as other drivers do.
                {"force_gl_names_reuse=true"});
  EXPECT_EQ(checked.exit_code, 0);
  EXPECT_THAT(checked.out, testing::ContainsRegex(
                               "device: .*software.\nencoder: libx264\nrendered.*linked [1-9]"));
  const Outcome blind = StartWith({"--check"}, {"__EGL_VENDOR_LIBRARY_FILENAMES=/none"});
  EXPECT_EQ(blind.exit_code, 1);
  EXPECT_THAT(blind.err, HasSubstr("install Mesa"));
}

TEST(ServerStart, ChecksItsFlags) {
  EXPECT_THAT(StartWith({"--listen", "7421"}).err, HasSubstr("HOST:PORT"));
  EXPECT_THAT(StartWith({"--listen", "0.0.0.0:0"}).err, HasSubstr("or else --insecure"));
  for (const char* flag : {"--max-engine-objects=9000", "--max-nodes=0", "--max-nodes=-1",
                           "--device=fast", "--unknown"}) {
    EXPECT_EQ(StartWith({"--listen", "127.0.0.1:0", flag}).exit_code, 2) << flag;
  }
}

}  // namespace
}  // namespace scenecast::test
