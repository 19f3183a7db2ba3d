// The server's web port, without a browser.

#include "scenecast/v1/service.pb.h"
#include "tests/support/eventually.h"
#include "tests/support/live_server.h"
#include "tests/support/programs.h"
#include "tests/support/reserved_port.h"
#include "tests/support/web_socket.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

class WebPort : public LiveServerTest {
 protected:
  WebPort()
      : LiveServerTest({"--web", "127.0.0.1:0", "--web-origin", "https://shop.example",
                        "--max-message-bytes", "1000000", "--max-web-connections", "8"},
                       "process") {}

  std::unique_ptr<WebSocket> Open() const { return Must(WebSocket::Open(address)); }
  // It stays open.
  std::unique_ptr<WebSocket> OpenEcho() const {
    auto socket = Open();
    socket->Start("Echo");
    EXPECT_TRUE(Echoes(*socket));
    return socket;
  }
  static bool Echoes(WebSocket& socket) {
    socket.Send(v1::EchoMessage());
    return socket.Read().value_or(v1::WebResponse()).has_message();
  }

  const std::string address = client.info().web_address;
};

TEST_F(WebPort, OtherSitesAndOtherNamesAreRefused) {
  for (const std::string& origin : {"http://" + address, std::string("https://shop.example")})
    EXPECT_OK(WebSocket::Open(address, {{"Origin", origin}}));
  for (const char* origin :
       {"https://evil.example", "null", "http://127.0.0.1:1", "http://shop.example"})
    EXPECT_FAILS(WebSocket::Open(address, {{"Origin", origin}}), "", "declined");
  EXPECT_FAILS(
      WebSocket::Open(address, {{"Host", "evil.example"}, {"Origin", "http://evil.example"}}), "",
      "declined");
}

TEST_F(WebPort, ASocketCarriesOneCallAfterAnother) {
  const auto socket = Open();
  v1::GetSceneInfoRequest request;
  request.set_scene("missing");
  EXPECT_FAILS(socket->Call("GetSceneInfo", "", request), "SCENE_NOT_FOUND", "missing");
  EXPECT_FAILS(socket->Call("Follow", "", request), "", "no method");
  request.set_scene("test");
  EXPECT_OK(socket->Call("GetSceneInfo", "", request));
  EXPECT_OK(socket->Finish());
  EXPECT_FAILS(
      Must(WebSocket::Open(address, {}, "/rpc?scene=other"))->Call("GetSceneInfo", "", request),
      "INVALID_NAME", "other");
}

TEST_F(WebPort, ABadMessageClosesItsOwnSocketAlone) {
  constexpr int kProtocolError = 1002;
  constexpr int kTooBig = 1009;
  const auto neighbour = OpenEcho();
  v1::UploadAssetRequest large;
  large.set_data(std::string(200'000, 'x'));
  const std::vector<std::tuple<bool, std::function<void(WebSocket&)>, int>> faults = {
      {false, [](WebSocket& socket) { socket.SendMessage("\xff\xff\xff"); }, kProtocolError},
      {false, [](WebSocket& socket) { socket.SendMessage(""); }, kProtocolError},
      {false, [](WebSocket& socket) { socket.SendMessage("hello", /*binary=*/false); },
       kProtocolError},
      {false, [](WebSocket& socket) { socket.Send(v1::EchoMessage()); }, kProtocolError},
      // A frame with no mask, and one that declares a terabyte.
      {true, [](WebSocket& socket) { socket.SendUnframed(std::string("\x82\x00", 2)); },
       kProtocolError},
      {true,
       [](WebSocket& socket) {
         socket.SendUnframed(std::string("\x82\xff\0\0\1\0\0\0\0\0mask", 14));
       },
       kTooBig},
      {true, [](WebSocket& socket) { socket.Start("Echo"); }, kProtocolError},
      {true, [](WebSocket& socket) { socket.SendMessage(std::string(1'100'000, 'x')); }, kTooBig},
      {false, [&](WebSocket& socket) { socket.Send(large); }, kTooBig}};
  int number = 0;
  for (const auto& [in_a_call, commit_fault, code] : faults) {
    const auto socket = in_a_call ? OpenEcho() : Open();
    commit_fault(*socket);
    while (socket->Read()) {
    }
    EXPECT_EQ(socket->close_code(), code) << "fault " << number;
    ++number;
    EXPECT_TRUE(Echoes(*neighbour));
  }
  // Asking is a call too.
  EXPECT_TRUE(
      Eventually([&] { return Stat("open_web_connections") == 1 && Stat("open_calls") == 2; }));
}

TEST_F(WebPort, ACallEndsWithASocketThatIsNoLongerRead) {
  auto socket = Open();
  v1::RenderRequest request;
  request.set_scene("test");
  request.mutable_shot()->set_width(8);
  request.mutable_shot()->set_height(8);
  request.mutable_min_position()->set_revision(1'000'000);
  socket->Start("Render");
  socket->Send(request);
  v1::UploadAssetRequest surplus;
  surplus.set_data(std::string(40'000, 'x'));
  socket->Send(surplus);
  socket->Send(surplus);
  ASSERT_TRUE(Eventually([&] { return Stat("open_calls") == 2; }));
  socket = nullptr;
  EXPECT_TRUE(Eventually([&] { return Stat("open_calls") == 1; }));
}

TEST_F(WebPort, IdleSocketsGiveWayAndThoseInUseDoNot) {
  std::vector<std::unique_ptr<WebSocket>> sockets;
  sockets.push_back(OpenEcho());
  for (int i = 0; i < 20; ++i) sockets.push_back(Open());
  EXPECT_TRUE(Echoes(*sockets[0]));
  EXPECT_FALSE(sockets[1]->Read());
  for (int i = 0; i < 7; ++i) sockets.push_back(OpenEcho());
  EXPECT_FALSE(WebSocket::Open(address).ok());
}

TEST(WebAddress, AStoppingServerTellsItsCallsAndDoesNotWaitForSockets) {
  TestServer server = Must(StartProcess({"--web", ":0"}));
  const std::string address = Must(Client::Connect({server.address()})).info().web_address;
  const auto idle = Must(WebSocket::Open(address));
  const auto socket = Must(WebSocket::Open(address));
  socket->Start("Echo");
  socket->Send(v1::EchoMessage());
  ASSERT_TRUE(socket->Read());
  EXPECT_EQ(server.Stop(), 0);
  EXPECT_FAILS(socket->Finish(), "SHUTTING_DOWN", "");
}

TEST(WebAddress, ByDefaultItIsAThousandUpAndMayBeTaken) {
  const auto start = [](const std::string& address) {
    return std::make_unique<Process>(Command{
        {Program("scenecast-server"), "--in-memory", "--listen", address}, {"SCENECAST_STORE"}});
  };
  // The port below ours may be another's, so it can take several tries.
  for (int attempt = 0; attempt < 20; ++attempt) {
    const ReservedPort web;
    const std::string below = "127.0.0.1:" + std::to_string(std::stoi(web.number()) - 1000);
    auto server = start(below);
    if (server->ReadLine() != "listening on " + below) continue;
    EXPECT_EQ(server->ReadLine(), "web on http://" + web.address());
    EXPECT_FAILS(StartProcess({"--web", web.address()}), "", "choose another with --web");
    server.reset();

    const TestServer other = Must(StartProcess({"--web", web.address()}));
    server = start(below);
    ASSERT_EQ(server->ReadLine(), "listening on " + below);
    EXPECT_EQ(Must(Client::Connect({below})).info().web_address, "");
    EXPECT_THAT(server->Log(), HasSubstr("running on without the web viewer"));

    server = start("127.0.0.1:0");
    const std::string line = server->ReadLine().value_or("");
    EXPECT_EQ(Must(Client::Connect({line.substr(line.rfind(' ') + 1)})).info().web_address, "");
    return;
  }
  FAIL() << "no pair of ports was free";
}

TEST(WebAddress, UnsafeAndMistypedFlagsAreRefused) {
  EXPECT_FAILS(StartProcess({"--web", "0.0.0.0:0"}), "", "needs --tokens");
  EXPECT_FAILS(StartProcess({"--web", "8421"}), "", "HOST:PORT");
  EXPECT_FAILS(StartProcess({"--web", ":0", "--web-origin", "*"}), "", "needs --tokens");
  EXPECT_FAILS(StartProcess({"--web", ":0", "--web-origin", "example.com"}), "", "like https://");
}

}  // namespace
}  // namespace scenecast::test
