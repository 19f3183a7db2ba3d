// What earlier versions stored must open whole. Never regenerate the files in tests/stored.

#include <scenecast/scenecast.h>

#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

namespace fs = std::filesystem;

class StoredFormat : public testing::TestWithParam<const char*> {
 protected:
  static fs::path Kept(const std::string& name) {
    return fs::path(SourcePath("tests/stored")) / GetParam() / name;
  }

  // Against a scene file that the version itself printed. The assets must be on the server.
  static void ExpectLike(const Client& client, const RemoteScene& scene, const std::string& file) {
    const RemoteScene expected = Must(client.CreateScene("like-" + file));
    ASSERT_OK(expected.Apply(Must(SceneFile::Load(Kept(file)))));
    const Scene content = Must(scene.Read()).scene;
    EXPECT_GT(content.nodes.size(), 10);
    EXPECT_EQ(content, Must(expected.Read()).scene);
    EXPECT_OK(scene.Render({.shot = {32, 32}}));
  }

  const Scratch folder{};
};

TEST_P(StoredFormat, ADataDirectoryOpensWhole) {
  fs::copy(Kept("data"), folder.path(), fs::copy_options::recursive);
  const TestServer server = Must(StartProcess({"--data-dir", folder.path()}));
  const Client client = Must(Client::Connect({server.address()}));
  const RemoteScene scene = Must(client.GetScene("room"));
  const Position position = Must(scene.Info()).position;
  EXPECT_EQ(position.revision, 2);
  EXPECT_EQ(position.tick, 90);
  ExpectLike(client, scene, "latest.json");
  ASSERT_OK(scene.Commit(Edit().RestoreCheckpoint("first")));
  ExpectLike(client, scene, "first.json");
}

TEST_P(StoredFormat, AnExportOpensWhole) {
  const TestServer server = Must(StartProcess());
  const Client client = Must(Client::Connect({server.address()}));
  const RemoteScene scene = Must(client.CreateScene("room"));
  ASSERT_OK(scene.Import(Kept("room.scenecast")));
  ExpectLike(client, scene, "latest.json");
}

// Version 1's directory, upgraded. Revision 3 restored the checkpoint, and 4 cleared the scene.
TEST_P(StoredFormat, ItsHistoryOpensFromADirectoryAndABackupOfVersion2) {
  for (const std::string name : {"data", "backup"}) {
    fs::copy(Kept("../2/" + name), folder.path() / name, fs::copy_options::recursive);
    const TestServer server = Must(StartProcess(
        {"--data-dir", folder.path() / name, "--stored-history-seconds", "1000000000"}));
    const Client client = Must(Client::Connect({server.address()}));
    const RemoteScene scene = Must(client.GetScene("room"));
    EXPECT_EQ(Must(scene.ListRevisions()).revisions.size(), 3);
    ASSERT_OK(scene.Commit(Edit().RestoreRevision({.revision = 2})));
    ExpectLike(client, scene, "latest.json");
    ASSERT_OK(scene.Commit(Edit().RestoreRevision({.revision = 3})));
    ExpectLike(client, scene, "first.json");
  }
}

INSTANTIATE_TEST_SUITE_P(Every, StoredFormat, testing::Values("1"));

}  // namespace
}  // namespace scenecast::test
