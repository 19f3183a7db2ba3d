#include <iostream>

#include <scenecast/scene_test.h>

#include "client-sdk/testing/src/failure_files.h"
#include "wire/protocol/digest.h"
#include "wire/status/status_macros.h"

namespace scenecast::test {
namespace {

// A server that died is replaced. One that did not start is not tried again, since that can be
// slow.
std::shared_ptr<TestServer> SharedServer() {
  static std::shared_ptr<TestServer> server;
  static absl::Status failure;
  if (failure.ok() && (server == nullptr || !server->status().ok() || server->stopped())) {
    absl::StatusOr<TestServer> started = TestServer::Start();
    failure = started.status();
    if (started.ok()) server = std::make_shared<TestServer>(*std::move(started));
  }
  Must(failure);
  return server;
}

Client ClientOf(const TestServer& server) {
  ClientOptions options{.address = server.address(), .author = "tester"};
  // Nothing restarts it, so a test should hear of its death soon.
  if (server.started()) options.reconnect_for = std::chrono::seconds(2);
  return Must(Client::Connect(options));
}

std::string NameOf(const SceneTestOptions& options, const TestServer& server) {
  // A test that wanted its own server and has an address will be skipped, and must not collide.
  const bool skipped = options.own_server && !server.started();
  return options.scene_name.empty() || skipped ? "test-" + wire::RandomHex(8) : options.scene_name;
}

}  // namespace

absl::StatusOr<Picture> TakePicture(const Client& client, const RemoteScene& scene,
                                    const Shot& shot) {
  ASSIGN_OR_RETURN(Still still,
                   scene.Render({.shot = shot, .codec = Codec::kRaw, .depth = true, .ids = true}));
  ASSIGN_OR_RETURN(Image image, DecodeStill(still));
  return Picture{std::move(image), std::move(still), client.info().device};
}

SceneTest::SceneTest(const SceneTestOptions& options)
    : server_(options.own_server
                  ? std::make_shared<TestServer>(Must(TestServer::Start(*options.own_server)))
                  : SharedServer()),
      own_server_(options.own_server.has_value()),
      log_start_(own_server_ ? 0 : server_->Log().size()),
      server(*server_),
      client(ClientOf(server)),
      scene(Must(client.CreateScene(
          NameOf(options, server),
          {.expire_after_seconds = options.expire_after_seconds, .ephemeral = true}))) {
  if (options.manual_clock) Commit(Edit().SetScene({.clock = ClockMode::kManual}));
}

void SceneTest::SetUp() {
  if (own_server_ && !server.started()) GTEST_SKIP() << "it needs a server of its own";
}

SceneTest::~SceneTest() {
  server.Thaw();
  // This also waits until a server that is dying has gone.
  if (!server.stopped() && absl::IsPermissionDenied(client.DeleteScene(scene.name())))
    std::cout << "Only an admin's token deletes the scene, so it stays until it expires.\n";
  if (const absl::Status alive = server.status(); !alive.ok()) ADD_FAILURE() << alive.message();
  if (!HasFailure()) return;
  if (last_picture_)
    std::cout << "The last picture is " << SaveFailure("last", *last_picture_) << "\n";
  if (!server.started()) {
    std::cout << "The server is " << server.address() << ", which keeps its own log.\n";
    return;
  }
  const std::string log = server.Log().substr(log_start_);
  std::cout << "The server's log" << (log.empty() ? " has nothing for this test.\n" : ":\n") << log;
}

Position SceneTest::Commit(const Edit& edit) const { return Must(scene.Commit(edit)).position; }

void SceneTest::Apply(std::string_view json) const {
  Must(scene.Apply(Must(SceneFile::Parse(json, "test.json"))));
}

void SceneTest::Load(const std::filesystem::path& scene_file) const {
  Must(scene.Apply(Must(SceneFile::Load(scene_file))));
}

void SceneTest::Step(double seconds) const { Commit(Edit().Step(seconds)); }

Picture SceneTest::Capture(const Shot& shot) const {
  Picture picture = Must(TakePicture(client, scene, shot));
  last_picture_ = static_cast<const Image&>(picture);
  return picture;
}

}  // namespace scenecast::test
