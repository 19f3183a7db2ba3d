// Client certificates and JWTs, certificates that change, and TLS within a fleet.

#include "tests/support/fleet_test.h"
#include "tests/support/identity_provider.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

// The bytes of GetServerInfo's answer, over a WebSocket with TLS.
std::string AskOverWeb(const std::string& address, const TlsOptions& tls) {
  return test::Run({{"/usr/bin/python3", SourcePath("tests/support/web_caller.py"), address, tls.ca,
                     tls.cert, tls.key}})
      .out;
}

class Certificates : public testing::Test {
 protected:
  TlsOptions Make(const std::string& name) const {
    return Must(MakeCertificate(folder.path() / name));
  }

  TestServer Start(std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(), {"--web", "127.0.0.1:0", "--tls-cert", own.cert, "--tls-key", own.key,
                               "--tls-client-ca", authorities});
    return Must(StartProcess(flags));
  }

  absl::StatusOr<Client> As(const std::string& address, const TlsOptions& who) const {
    return Client::Connect({.address = address, .tls = TlsOptions{own.ca, who.cert, who.key}});
  }

  const Scratch folder{};
  const TlsOptions own = Make("server");
  const TlsOptions robot = Make("robot");
  const TlsOptions wall = Make("wall");
  const std::string authorities =
      folder.Write("authorities", folder.Read("robot.crt") + folder.Read("wall.crt"));
  const std::string tokens =
      folder.Write("tokens", R"([{"name": "the-arm", "certificate": "robot", "role": "editor"}])");
};

TEST_F(Certificates, ACertificateAloneGivesTheLeastUnlessItIsGivenMore) {
  const TestServer plain = Start();
  EXPECT_EQ(Must(As(plain.address(), robot)).info().role, Role::kPixels);
  EXPECT_FAILS(Must(As(plain.address(), robot)).ListScenes(), "PERMISSION_DENIED",
               "the certificate \"robot\"");
  const TestServer generous = Start({"--tls-client-role", "admin"});
  EXPECT_OK(Must(As(generous.address(), wall)).Stats());

  const TestServer listed = Start({"--tokens", tokens});
  const Client client = Must(As(listed.address(), robot));
  EXPECT_EQ(Must(Must(client.CreateScene("test")).Commit(Edit().SetNode("a", {}))).author,
            "the-arm");
  EXPECT_FAILS(As(listed.address(), wall), "UNAUTHENTICATED", "the certificate \"wall\"");
  const std::string web = client.info().web_address;
  EXPECT_THAT(AskOverWeb(web, {own.ca, robot.cert, robot.key}), HasSubstr("the-arm"));
  EXPECT_THAT(AskOverWeb(web, {own.ca, wall.cert, wall.key}), HasSubstr("needs an access token"));
  const Mirror mirror = Must(Must(client.GetScene("test")).OpenMirror());
  folder.Write("tokens", "[]");
  EXPECT_FAILS(mirror.WaitFor({0, 2}), "UNAUTHENTICATED", "");
}

TEST_F(Certificates, NewOnesAreServedWithNoRestartAndNoDroppedView) {
  const TestServer server = Start({"--tls-client-role", "editor"});
  const TlsOptions first{folder.Write("first.crt", folder.Read("server.crt")), robot.cert,
                         robot.key};
  const Client client = Must(Client::Connect({.address = server.address(), .tls = first}));
  const RemoteScene scene = Must(client.CreateScene("test"));
  View view = Must(scene.OpenView({.shot = {16, 16}}));
  const auto logs = [&](const char* event) {
    return Eventually([&] { return server.Log().find(event) != std::string::npos; });
  };
  const TlsOptions next = Make("next");
  folder.Write("server.crt", folder.Read("next.crt"));
  ASSERT_TRUE(logs("keeping the earlier certificates"));
  EXPECT_OK(Client::Connect({.address = server.address(), .tls = first}))
      << "its key is yet to come";
  folder.Write("authorities", folder.Read("wall.crt"));
  folder.Write("server.key", folder.Read("next.key"));
  ASSERT_TRUE(logs("reloaded the certificates"));
  EXPECT_OK(As(server.address(), wall));
  EXPECT_FALSE(As(server.address(), robot).ok());
  EXPECT_THAT(AskOverWeb(client.info().web_address, {next.ca, wall.cert, wall.key}),
              HasSubstr("wall"));
  // The old client could not connect again, so these go over its first connection.
  const Position position = Must(scene.Commit(Edit().SetNode("a", {.mesh = Mesh{Box{}}}))).position;
  EXPECT_OK(view.WaitFor(position, [](const Packet&) { return absl::OkStatus(); }));
}

using FleetIdentity = FleetTest;

TEST_F(FleetIdentity, AForwardedCallHasItsClientsCertificateAndNotTheServers) {
  const Scratch folder;
  const TlsOptions servers = Must(fleet->EncryptHops());
  const TlsOptions robot = Must(MakeCertificate(folder.path() / "robot"));
  const std::vector<std::string> flags = {
      "--tls-client-ca",
      folder.Write("authorities", folder.Read("robot.crt") + folder.Read(servers.ca)), "--tokens",
      folder.Write("tokens", R"([{"name": "the-arm", "certificate": "robot", "role": "editor"},
                                 {"name": "us", "certificate": "scenecast-server", "role": "admin"}])")};
  std::vector<Client> clients;
  for (const size_t place : {0, 1}) {
    ASSERT_OK(fleet->Start(place, flags));
    clients.push_back(Must(Client::Connect(
        {.address = fleet->address(place), .tls = TlsOptions{servers.ca, robot.cert, robot.key}})));
  }
  ASSERT_OK(clients[0].CreateScene("test"));
  const RemoteScene forwarded = Must(clients[1].GetScene("test"));
  EXPECT_EQ(Must(forwarded.Commit(Edit().SetNode("a", {}))).author, "the-arm");
  EXPECT_FAILS(forwarded.PurgeHistory(), "PERMISSION_DENIED", "the-arm");
}

TEST_F(FleetIdentity, TheProxyReachesTheServersByTlsAndOnlyThoseOfItsAuthority) {
  const TlsOptions servers = Must(fleet->EncryptHops());
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(fleet->StartProxy());
  const RemoteScene scene = Must(Must(Client::Connect(fleet->ThroughProxy())).OpenScene("test"));
  View view = Must(scene.OpenView({.shot = {16, 16}}));
  const Mirror mirror = Must(scene.OpenMirror());
  const Position position = Must(scene.Commit(Edit().SetNode("a", {}))).position;
  EXPECT_EQ(Await(view, position).info.position.revision, 1);
  EXPECT_OK(mirror.WaitFor(position));
  EXPECT_THAT(AskOverWeb(fleet->proxy_web_url().substr(std::strlen("https://")),
                         *fleet->ThroughProxy().tls),
              HasSubstr("max_scenes"));
  // The proxy read the authority when it started.
  ASSERT_OK(MakeCertificate(std::filesystem::path(servers.cert).replace_extension()));
  ASSERT_OK(fleet->Start(0));
  ASSERT_OK(fleet->AwaitProxy(1));
  EXPECT_FALSE(Client::Connect(fleet->ThroughProxy()).ok());
}

TEST(JwtServer, FetchesItsProvidersKeysAndEndsACallWhenItsTokenExpires) {
  const Scratch folder;
  const IdentityProvider provider;
  folder.Write("keys", provider.Jwks());
  const ReservedPort port;
  Process site({{"/usr/bin/python3", "-um", "http.server", "--bind", "127.0.0.1", port.number()},
                {},
                folder.path()});
  ASSERT_TRUE(site.ReadLine());
  const TestServer server =
      Must(StartProcess({"--jwt-keys", "http://" + port.address() + "/keys", "--jwt-issuer",
                         IdentityProvider::kIssuer, "--jwt-audience", IdentityProvider::kAudience,
                         "--jwt-name-claim", "email"}));
  const auto connect = [&](int seconds) {
    return Must(
        Client::Connect({.address = server.address(),
                         .token = provider.Token({{"email", "ada@example.com"},
                                                  {"groups", std::string(3000, 'g')},
                                                  {"exp", std::time(nullptr) + seconds}})}));
  };
  EXPECT_FAILS(Client::Connect({server.address()}), "UNAUTHENTICATED", "needs an access token");
  const RemoteScene scene = Must(connect(3600).CreateScene("test"));
  EXPECT_EQ(Must(scene.Commit(Edit().SetNode("a", {}))).author, "ada@example.com");
  const Mirror mirror = Must(Must(connect(5).GetScene("test")).OpenMirror());
  EXPECT_TRUE(absl::IsUnauthenticated(mirror.WaitFor({0, 2})));
}

}  // namespace
}  // namespace scenecast::test
