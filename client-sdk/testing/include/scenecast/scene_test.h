// A fixture that gives each test a fresh scene.
#pragma once

#include <gtest/gtest.h>
#include <scenecast/must.h>
#include <scenecast/picture.h>
#include <scenecast/test_server.h>

namespace scenecast::test {

struct SceneTestOptions {
  // With this the test has a server to itself, and is skipped if the server is an address.
  // Otherwise the tests of a program share one.
  std::optional<TestServerOptions> own_server{};
  // Default one that no other test has.
  std::string scene_name{};
  // It takes the scene's first revision.
  bool manual_clock = true;
  // How long the scene outlives a test that crashed, or waits for one that is in a debugger.
  double expire_after_seconds = 600;
};

// The scene is deleted afterwards. A test fails if its server dies. A failed test shows the
// server's log, and saves its last picture.
class SceneTest : public ::testing::Test {
 private:
  const std::shared_ptr<TestServer> server_;
  const bool own_server_;
  const size_t log_start_;
  mutable std::optional<Image> last_picture_;

 protected:
  explicit SceneTest(const SceneTestOptions& options = {});
  ~SceneTest() override;
  // If you override it, call it.
  void SetUp() override;

  // Each throws if it fails, which ends the test.
  Position Commit(const Edit& edit) const;
  // The text of a scene file. Its assets are relative to the working folder.
  void Apply(std::string_view json) const;
  void Load(const std::filesystem::path& scene_file) const;
  void Step(double seconds) const;
  Picture Capture(const Shot& shot = {256, 256}) const;

  TestServer& server;
  const Client client;
  const RemoteScene scene;
};

}  // namespace scenecast::test
