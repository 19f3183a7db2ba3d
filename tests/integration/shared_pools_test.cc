// No client keeps a pool from the others, and no request makes the server hold what it should not.

#include <numeric>

#include <gmock/gmock.h>
#include <grpcpp/generic/generic_stub.h>
#include <scenecast/must.h>
#include <scenecast/scenecast.h>

#include "client-sdk/src/transport.h"
#include "tests/support/eventually.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

class SharedPools : public testing::Test {
 protected:
  ClientOptions OptionsOf(const std::string& name) const {
    return {.address = server.address(), .token = name + "-0123456789abcdef"};
  }
  RemoteScene SceneOf(const std::string& name) const {
    return Must(Must(Client::Connect(OptionsOf(name))).OpenScene("test"));
  }

  // Of a call whose one request has these bytes. With none it sends nothing, and does not end its
  // side.
  grpc::Status CallRaw(const ClientOptions& options, const std::string& method,
                       const std::optional<std::string>& request) const {
    const Transport transport(options);
    grpc::CompletionQueue queue;
    const auto context = transport.NewContext("", transport.DeadlineAfter());
    const auto call = grpc::GenericStub(transport.channel())
                          .PrepareCall(context.get(), "/scenecast.v1.Scenecast/" + method, &queue);
    void* tag = nullptr;
    bool ok = false;
    call->StartCall(&tag);
    queue.Next(&tag, &ok);
    if (request) {
      grpc::Slice slice(*request);
      call->WriteLast(grpc::ByteBuffer(&slice, 1), {}, &tag);
      queue.Next(&tag, &ok);
    }
    grpc::Status status;
    call->Finish(&status, &tag);
    queue.Next(&tag, &ok);
    return status;
  }

  const Scratch scratch{};
  const TestServer server = Must(StartProcess(
      {"--max-views", "4", "--max-watches", "8", "--max-asset-memory-bytes", "40000000", "--tokens",
       scratch.Write("tokens.json",
                     R"([{"name": "greedy", "role": "admin", "token": "greedy-0123456789abcdef"},
                                       {"name": "modest", "role": "admin", "token": "modest-0123456789abcdef"}])")}));
  const RemoteScene greedy = SceneOf("greedy");
  const RemoteScene modest = SceneOf("modest");
};

TEST_F(SharedPools, ABorrowersNewestViewEndsWhenAnotherClientNeedsOne) {
  std::vector<View> views;
  views.reserve(4);
  for (int i = 0; i < 4; ++i) views.push_back(Must(greedy.OpenView({.shot = {16, 16}})));
  EXPECT_FAILS(greedy.OpenView({.shot = {16, 16}}), "LIMIT_EXCEEDED", "max_views");
  View own = Must(modest.OpenView({.shot = {16, 16}}));
  EXPECT_OK(own.Next());
  EXPECT_TRUE(Eventually([&] { return !views[3].Next().ok(); }));
  EXPECT_TRUE(absl::IsResourceExhausted(views[3].status()));
  EXPECT_FAILS(views[3].status(), "LIMIT_EXCEEDED", "max_views");
  EXPECT_FAILS(modest.OpenView({.shot = {16, 16}}), "LIMIT_EXCEEDED", "max_views");
  for (int i = 0; i < 3; ++i) EXPECT_OK(views[i].Next());
}

TEST_F(SharedPools, ABorrowersNewestWatchEndsWhenAnotherClientNeedsOne) {
  std::vector<Watch> watches;
  for (int i = 0; i < 8; ++i) Must(watches.emplace_back(Must(greedy.OpenWatch())).Next());
  const Watch own = Must(modest.OpenWatch());
  EXPECT_FAILS(watches[7].Next(), "LIMIT_EXCEEDED", "max_watches");
  Must(modest.Commit(Edit().SetNode("a", {})));
  EXPECT_OK(watches[6].Next());
}

TEST_F(SharedPools, UploadsThatSendNoDataGiveWayToOneThatDoes) {
  const Transport transport(OptionsOf("greedy"));
  const Client observer = Must(Client::Connect(OptionsOf("modest")));
  std::vector<std::unique_ptr<grpc::ClientContext>> contexts;
  std::vector<std::unique_ptr<grpc::ClientWriter<v1::UploadAssetRequest>>> writers;
  v1::UploadAssetResponse response;
  for (uint64_t i = 1; i <= 6; ++i) {
    contexts.push_back(transport.NewContext("test", transport.DeadlineAfter()));
    v1::UploadAssetRequest header;
    header.mutable_header()->set_scene("test");
    header.mutable_header()->set_sha256(wire::DigestOf(std::to_string(i)));
    header.mutable_header()->set_size(6'600'000);
    writers.emplace_back(transport.stub().UploadAsset(contexts.back().get(), &response))
        ->Write(header);
    ASSERT_TRUE(Eventually(
        [&] { return Must(observer.Stats()).at("asset_memory_bytes") > i * 6'600'000; }));
  }
  EXPECT_OK(modest.Upload(std::string(5'000'000, 'x')));
  EXPECT_EQ(writers.back()->Finish().error_code(), grpc::RESOURCE_EXHAUSTED);
  for (const auto& context : contexts) context->TryCancel();
}

TEST_F(SharedPools, ReplacedTexturesMakeRoomOldestFirstButAnUnusedUploadStays) {
  const Asset waiting = Must(modest.Upload(FourColorPng()));
  // Each takes 4 MB once it is decoded, and its file 1 MB more.
  const auto texture = [&](uint32_t number) {
    return Texture{
        Must(greedy.Upload(Png(1000, std::vector<uint32_t>(1'000'000, number << 8 | 255)) +
                           std::string(1'000'000, '\0')))};
  };
  for (uint32_t i = 0; i < 45; ++i)
    ASSERT_OK(greedy.Commit(Edit().SetMaterial("screen", {.base_color_texture = texture(i)}))) << i;
  EXPECT_OK(greedy.Commit(Edit().Undo())) << "the latest steps are kept";
  EXPECT_OK(modest.Commit(Edit().SetMaterial("late", {.base_color_texture = Texture{waiting}})));
}

TEST_F(SharedPools, AStrangerIsRefusedBeforeItsRequestIsRead) {
  for (const char* method : {"Commit", "Render", "ReadScene"})
    EXPECT_EQ(CallRaw({.address = server.address()}, method, std::nullopt).error_code(),
              grpc::UNAUTHENTICATED)
        << method;
}

TEST_F(SharedPools, ARequestThatDoesNotParseIsToldSo) {
  for (const char* method : {"Commit", "Watch", "CommitStream", "UploadAsset", "View"}) {
    const grpc::Status status = CallRaw(OptionsOf("modest"), method,
                                        "\x0a\x7f"
                                        "cut short");
    EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT) << method;
    EXPECT_THAT(status.error_message(), testing::HasSubstr("does not parse as a scenecast.v1."));
  }
}

TEST_F(SharedPools, ALargeNodeReachesAStockClientInFragmentsAndTheSdkWhole) {
  Watch watch = Must(modest.OpenWatch());
  Must(watch.Next());
  std::vector<float> positions(1'500'000);
  std::iota(positions.begin(), positions.end(), 0.0F);
  const Node large{.mesh = Mesh{Box{}}, .instances = Instances{positions}};
  Must(greedy.Commit(Edit().SetNode("a", {}).SetNode("large", large).SetNode("z", {})));
  EXPECT_TRUE(Must(modest.Read()).scene ==
              (Scene{.nodes = {{"a", {}}, {"large", large}, {"z", {}}}}));
  EXPECT_TRUE(Must(watch.Next()).changes.at(1).node == large);

  const Transport transport(OptionsOf("modest"));
  const auto stock = v1::Scenecast::NewStub(
      grpc::CreateChannel(server.address(), grpc::InsecureChannelCredentials()));
  const auto context = transport.NewContext("test", transport.DeadlineAfter());
  v1::ReadSceneRequest request;
  request.set_scene("test");
  const auto reader = stock->ReadScene(context.get(), request);
  std::string joined;
  v1::ReadSceneResponse piece;
  while (reader->Read(&piece)) joined += piece.fragment();
  EXPECT_TRUE(reader->Finish().ok());
  ASSERT_TRUE(piece.ParseFromString(joined));
  EXPECT_TRUE(piece.part().nodes().contains("large"));
}

TEST(LargeRequests, CountWithAllTheirMessagesUntilTheyAreDone) {
  const TestServer server = Must(TestServer::Start({{"--max-request-memory-bytes", "5000000"}}));
  const Client client = Must(Client::Connect({.address = server.address()}));
  const RemoteScene scene = Must(client.CreateScene("test"));
  const auto nodes_of_half_a_megabyte = [](int count) {
    Edit edit;
    for (int i = 0; i < count; ++i)
      edit.SetNode(std::to_string(i), {.data = {{"text", std::string(500'000, 'x')}}});
    return edit;
  };
  EXPECT_FAILS(scene.Commit(nodes_of_half_a_megabyte(20)), "LIMIT_EXCEEDED",
               "max_request_memory_bytes");
  for (int i = 0; i < 5; ++i) EXPECT_OK(scene.Commit(nodes_of_half_a_megabyte(3)));
}

}  // namespace
}  // namespace scenecast::test
