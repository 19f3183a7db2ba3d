// Links to a scene, and the pixels role that they have.

#include <csignal>

#include "tests/support/browser.h"
#include "tests/support/fleet_test.h"
#include "tests/support/live_server.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

constexpr char kOwnerToken[] = "owner-0123456789abcdef";

std::string OwnerTokenFile(const Scratch& folder) {
  return folder.Write(
      "tokens.json",
      std::string(R"([{"name": "owner", "role": "admin", "token": ")") + kOwnerToken + "\"}]");
}

// Why the view ends.
absl::Status EndOf(View& view) {
  while (view.status().ok() && !absl::IsDeadlineExceeded(view.Next().status())) {
  }
  return view.status();
}

class Links : public testing::Test {
 protected:
  TestServer Start() const {
    return Must(StartProcess({"--data-dir", folder.path() / "data", "--tokens",
                              OwnerTokenFile(folder), "--web", "127.0.0.1:0",
                              "--snapshot-after-bytes", "1", "--max-links", "3", "--verbose"}));
  }
  absl::StatusOr<RemoteScene> With(const std::string& token) const {
    ASSIGN_OR_RETURN(const Client client,
                     Client::Connect({.address = server.address(), .token = token}));
    return client.GetScene("test.v2");
  }
  Client Owner() const {
    return Must(Client::Connect({.address = server.address(), .token = kOwnerToken}));
  }
  Outcome Share(const std::vector<std::string>& flags) const {
    std::vector<std::string> words = {Program("scenecast"), "--server", server.address(), "share",
                                      "test.v2"};
    words.insert(words.end(), flags.begin(), flags.end());
    return test::Run({words, {std::string("SCENECAST_TOKEN=") + kOwnerToken}});
  }

  const Scratch folder{};
  TestServer server = Start();
  const RemoteScene scene = Must(Owner().CreateScene("test.v2"));
};

TEST_F(Links, OneShowsNothingThatTheSceneHides) {
  ASSERT_OK(scene.Commit(
      Edit()
          .SetScene({.active_camera = "eye"})
          .SetMaterial("paint", {.base_color = Rgb(0xff0000), .unlit = true})
          .SetNode("eye",
                   {.position = {0, 0, 5}, .camera = Camera{.fov_degrees = 40, .layer_mask = 1}})
          .SetNode("car", {.mesh = Mesh{Box{}, "paint"}})
          .SetNode("vault", {.visible = false})
          .SetNode("prototype",
                   {.parent = "vault", .mesh = Mesh{Box{}}, .collider = Collider{Box{}}})
          .SetNode("spy", {.parent = "vault", .camera = Camera{}})
          .SetNode("player", {.camera = Camera{}, .seat = Seat{"0123456789abcdef"}})));
  const RemoteScene guest = Must(With(Must(scene.Share()).token));
  View view = Must(guest.OpenView({.shot = {20, 20}}));
  const Packet first = Must(view.Next());
  EXPECT_EQ(first.info.lens, Camera{});
  EXPECT_EQ(Must(view.Pick(first.number, {10, 10})).node, "car");
  EXPECT_EQ(Must(guest.Info()).nodes, 0);
  const Still painted = Must(guest.Render(
      {.shot = {
           .width = 20, .height = 20, .materials = {{"paint", {.base_color = Rgb(0x00ff00)}}}}}));
  EXPECT_PIXEL(Must(DecodeStill(painted)), 10, 10, 0x00ff00);
  EXPECT_EQ(painted.info.lens, Camera{});

  const Material screen{.base_color_texture = Texture{.camera = CameraTexture{"spy"}}};
  const std::vector<std::pair<Shot, const char*>> attempts = {
      {{.nodes = {{"vault", {.visible = true}}}}, "PERMISSION_DENIED"},
      {{.viewpoint = FreeCamera{}}, "PERMISSION_DENIED"},
      {{.insets = {{.area = Area{0, 0, 4, 4}, .viewpoint = FreeCamera{}}}}, "PERMISSION_DENIED"},
      {{.show_colliders = true}, "PERMISSION_DENIED"},
      {{.show_notes = true}, "PERMISSION_DENIED"},
      {{.nodes = {{"car/door", {.visible = true}}}}, "PERMISSION_DENIED"},
      {{.parts = {{"car", PartFilter{.search = "price"}}}}, "PERMISSION_DENIED"},
      {{.parts = {{"car", {}, NodeOverride{.visible = true}}}}, "PERMISSION_DENIED"},
      {{.parts = {{"prototype"}}}, "NODE_NOT_FOUND"},
      {{.saved_viewpoint = "vault"}, "NODE_NOT_FOUND"},
      {{.overlays = {{"reset", {.button = true}}}}, "PERMISSION_DENIED"},
      {{.materials = {{"paint", screen}}}, "PERMISSION_DENIED"},
      {{.controller = Controller{.node = "prototype"}}, "PERMISSION_DENIED"},
      {{.viewpoint = "spy"}, "NODE_NOT_FOUND"},
      {{.viewpoint = "player"}, "NODE_NOT_FOUND"},
      {{.viewpoint = "spa"}, "NODE_NOT_FOUND"},
      {{.nodes = {{"prototype", {.highlight = Rgb(0xffffff)}}}}, "NODE_NOT_FOUND"},
      {{.nodes = {{"prototypo", {}}}}, "NODE_NOT_FOUND"},
      {{.materials = {{"paind", {}}}}, "MATERIAL_NOT_FOUND"}};
  View paused = Must(guest.OpenView({.shot = {8, 8}, .stream = {.paused = true}}));
  for (auto [shot, reason] : attempts) {
    shot.width = shot.height = 8;
    ASSERT_OK(paused.Update({.shot = shot}));
    for (const absl::Status& status :
         {guest.Render({.shot = shot}).status(), guest.OpenView({.shot = shot}).status(),
          paused.Next().status()}) {
      EXPECT_FAILS(status, reason, "shot.");
      EXPECT_THAT(std::string(status.message()), testing::Not(HasSubstr("did you mean")));
    }
  }
  EXPECT_FAILS(guest.Render({.shot = {8, 8}, .depth = true}), "PERMISSION_DENIED", "a viewer");
  EXPECT_FAILS(guest.Render({.shot = {8, 8}, .ids = true}), "PERMISSION_DENIED", "a viewer");
}

TEST_F(Links, NeitherIsolatingNorASavedViewpointShowsAHiddenPart) {
  const Asset asset = Must(scene.Upload(SampleGltf().With("/nodes/0/name", R"("secret")").Glb()));
  const NodeOverride shown{.visible = true, .isolate = true};
  ASSERT_OK(scene.Commit(
      Edit()
          .SetNode("eye", {.position = {0, 0, 5}, .camera = Camera{}})
          .SetNode("car", {.model = Model{asset}})
          .SetPart("car", "secret", {.visible = false})
          .SetNode("open", {.viewpoint = SavedViewpoint{.nodes = {{"car/secret", shown}}}})));
  const RemoteScene guest = Must(With(Must(scene.Share()).token));
  const std::string empty = Must(guest.Render({{16, 16}})).data;
  const Shot saved{.width = 16, .height = 16, .saved_viewpoint = "open"};
  EXPECT_FALSE(Must(scene.Render({saved})).data == empty);
  EXPECT_TRUE(Must(guest.Render({saved})).data == empty);
  Shot shot{.width = 16, .height = 16, .parts = {{"car", {}, NodeOverride{.isolate = true}}}};
  EXPECT_TRUE(Must(guest.Render({shot})).data == empty);
  ASSERT_OK(scene.Commit(
      Edit().SetNode("floor", {.mesh = Mesh{Box{}}}).SetNode("vault", {.visible = false})));
  const std::string whole = Must(guest.Render({{16, 16}})).data;
  ASSERT_FALSE(whole == empty);
  shot.ignore_missing = true;
  shot.nodes["vault"] = {.variant = "any", .isolate = true};
  EXPECT_TRUE(Must(guest.Render({shot})).data == whole) << "it is as if they were missing";
  shot = {16, 16};
  shot.nodes["car/secre"].ghost = true;
  EXPECT_THAT(guest.Render({shot}).status().ToString(),
              testing::AllOf(HasSubstr("secre"), testing::Not(HasSubstr("secret"))));
}

TEST_F(Links, AHiddenCameraShowsNeitherByDefaultNorThroughItsMaterial) {
  const Material monitor{.unlit = true,
                         .base_color_texture = Texture{.camera = CameraTexture{"admin"}}};
  ASSERT_OK(scene.Commit(
      Edit()
          .SetMaterial("red", {.base_color = Rgb(0xff0000), .unlit = true})
          .SetMaterial("green", {.base_color = Rgb(0x00ff00), .unlit = true})
          .SetMaterial("monitor", monitor)
          .SetNode("admin",
                   {.position = {0, 0, 5}, .visible = false, .camera = Camera{.layer_mask = 2}})
          .SetNode("eye", {.position = {0, 0, 5}, .camera = Camera{.layer_mask = 1}})
          .SetNode("car", {.mesh = Mesh{Box{}, "red"}})
          .SetNode("secret", {.layers = 2, .mesh = Mesh{Box{.size = {5, 5, 5}}, "green"}})));
  const RemoteScene guest = Must(With(Must(scene.Share()).token));
  const auto picture = [](const RemoteScene& through, Shot shot) {
    shot.width = shot.height = 20;
    return Must(DecodeStill(Must(through.Render({.shot = shot}))));
  };
  const Shot borrowing{.viewpoint = "eye", .nodes = {{"car", {.material = "monitor"}}}};
  for (const Shot& shot : {Shot{}, borrowing}) {
    EXPECT_PIXEL(picture(scene, shot), 10, 10, 0x00ff00);
    EXPECT_PIXEL(picture(guest, shot), 10, 10, 0xff0000);
  }
  Shot large;
  large.overlays[std::string(70'000, 'x')] = {};
  EXPECT_FAILS(guest.Render({.shot = large}), "LIMIT_EXCEEDED", "with this role");
}

TEST_F(Links, RevokingOrExpiringEndsOpenViews) {
  const SharedLink revoked = Must(scene.Share());
  View first = Must(Must(With(revoked.token)).OpenView({.shot = {8, 8}}));
  ASSERT_OK(scene.RevokeLink(revoked.link.id));
  EXPECT_THAT(std::string(EndOf(first).message()), HasSubstr("revoked"));
  EXPECT_FAILS(With(revoked.token), "UNAUTHENTICATED", "revoked");
  EXPECT_FAILS(scene.RevokeLink(revoked.link.id), "LINK_NOT_FOUND", "");

  const SharedLink brief = Must(scene.Share(4));
  View second = Must(Must(With(brief.token)).OpenView({.shot = {8, 8}}));
  EXPECT_THAT(std::string(EndOf(second).message()), HasSubstr("expired"));
  EXPECT_FAILS(With(brief.token), "UNAUTHENTICATED", "expired");
  EXPECT_THAT(Must(scene.ListLinks()), testing::IsEmpty());
}

TEST_F(Links, TheyAndTheirRevocationsOutliveACrashButNotTheirScene) {
  const SharedLink kept = Must(scene.Share());
  const SharedLink revoked = Must(scene.Share());
  // By then a snapshot has the two, and the log has the rest.
  const uint64_t sweeps = Must(Owner().Stats()).at("sweeps");
  ASSERT_TRUE(Eventually([&] { return Must(Owner().Stats()).at("sweeps") > sweeps + 1; }));
  const SharedLink late = Must(scene.Share());
  EXPECT_FAILS(scene.Share(), "LIMIT_EXCEEDED", "max_links");
  EXPECT_FAILS(scene.Share(1e9), "LIMIT_EXCEEDED", "max_link_seconds");
  ASSERT_OK(scene.RevokeLink(revoked.link.id));
  server.Stop(SIGKILL);
  server = Start();
  EXPECT_OK(With(kept.token));
  EXPECT_OK(With(late.token));
  EXPECT_FAILS(With(revoked.token), "UNAUTHENTICATED", "revoked");
  EXPECT_THAT(Must(Must(Owner().CreateScene("copy", {.copy_of = "test.v2"})).ListLinks()),
              testing::IsEmpty());

  ASSERT_OK(Owner().DeleteScene("test.v2"));
  EXPECT_FAILS(With(kept.token), "SCENE_NOT_FOUND", "");
  ASSERT_OK(Owner().CreateScene("test.v2"));
  EXPECT_FAILS(With(kept.token), "UNAUTHENTICATED", "");
}

TEST_F(Links, TheCommandLinePrintsListsAndRevokesOne) {
  const Outcome made = Share({"--expires", "60"});
  ASSERT_EQ(made.exit_code, 0) << made.err;
  const std::string url = made.out.substr(0, made.out.size() - 1);
  EXPECT_THAT(url,
              testing::StartsWith("http://" + Owner().info().web_address + "/s/test.v2#link."));
  EXPECT_THAT(made.err, testing::Not(HasSubstr("restricts nothing")));
  EXPECT_THAT(Share({"--list"}).out,
              testing::ContainsRegex("^[0-9a-f]{16}  until .*, by \"owner\""));
  EXPECT_EQ(Share({"--revoke", url}).exit_code, 0);
  EXPECT_FAILS(With(url.substr(url.find('#') + 1)), "UNAUTHENTICATED", "revoked");
  EXPECT_THAT(Share({"--revoke", url}).err, testing::Not(HasSubstr("link.test")));
  EXPECT_THAT(Share({"--expires", "0"}).err, HasSubstr("expire_after_seconds"));
  EXPECT_THAT(server.Log(), testing::Not(HasSubstr(url.substr(url.rfind('.')))));

  server = Must(StartProcess({"--web", "127.0.0.1:0", "--web-url", "HTTPS://Render.example:443/"}));
  ASSERT_OK(Owner().CreateScene("test.v2"));
  const Outcome open = Share({});
  EXPECT_THAT(open.out, testing::StartsWith("https://render.example/s/test.v2#"));
  EXPECT_THAT(open.err, HasSubstr("restricts nothing"));
  server = Must(StartProcess());
  ASSERT_OK(Owner().CreateScene("test.v2"));
  EXPECT_THAT(Share({}).err, HasSubstr("--web"));
}

class FleetLinks : public FleetTest {
 protected:
  void SetUp() override {
    for (const size_t place : {0, 1})
      ASSERT_OK(fleet->Start(place, {"--tokens", OwnerTokenFile(folder)}));
    ASSERT_OK(fleet->StartProxy());
  }
  RemoteScene OwnScene(const std::string& name) const {
    ClientOptions options = fleet->ThroughProxy();
    options.token = kOwnerToken;
    return Must(Must(Client::Connect(options)).OpenScene(name));
  }

  const Scratch folder{};
};

TEST_F(FleetLinks, APageGoesThroughTheProxyAndOutlivesTheScenesServer) {
  const RemoteScene scene = OwnScene("test");
  ASSERT_OK(scene.Commit(Edit().SetNode("a", {.mesh = Mesh{Box{}}})));
  BrowserPage page(fleet->proxy_web_url() + "/s/test#" + Must(scene.Share()).token);
  ASSERT_TRUE(page.Shows(1)) << page.Log();
  const size_t owner = fleet->OwnerOf("test").value();
  const auto stats_at = [&](size_t place) {
    return Must(
        Must(Client::Connect({.address = fleet->address(place), .token = kOwnerToken})).Stats());
  };
  EXPECT_EQ(stats_at(1 - owner).at("calls_forwarded"), 0)
      << "the proxy takes a page to the same server as a program";

  fleet->server(owner).Stop(SIGKILL);
  ASSERT_OK(scene.Commit(Edit().SetNode("b", {})));
  EXPECT_TRUE(page.Shows(2)) << page.Log();
}

TEST_F(FleetLinks, OneWorksAndEndsAtAServerThatDoesNotOwnItsScene) {
  const RemoteScene scene = OwnScene("test");
  const SharedLink shared = Must(scene.Share());
  const Client guest = Must(Client::Connect(
      {.address = fleet->address(1 - fleet->OwnerOf("test").value()), .token = shared.token}));
  View view = Must(Must(guest.GetScene("test")).OpenView({.shot = {8, 8}, .replica = 1}));
  ASSERT_OK(view.Next());
  ASSERT_OK(scene.RevokeLink(shared.link.id));
  EXPECT_THAT(std::string(EndOf(view).message()), HasSubstr("revoked"));
}

}  // namespace
}  // namespace scenecast::test
