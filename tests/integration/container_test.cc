// The image itself. These run only under ./run test container.

#include <absl/strings/str_split.h>

#include "client-sdk/testing/src/launch.h"
#include "tests/support/browser.h"
#include "tests/support/restartable_server.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Container : public testing::Test {
 protected:
  void SetUp() override {
    const std::string where = Setting("SCENECAST_TEST_SERVER");
    if (!where.starts_with("container:")) GTEST_SKIP() << "it is for ./run test container";
    image = where.substr(where.find(':') + 1);
  }
  void TearDown() override {
    if (IsSkipped()) return;
    Engine({"rm", "--force", "--volumes", name});
    Engine({"volume", "rm", name});
  }

  static Outcome Engine(const Words& arguments) {
    Words words = absl::StrSplit(Setting("SCENECAST_CONTAINER_ENGINE"), ' ', absl::SkipEmpty());
    const Words limits = arguments.front() == "run" ? LimitsFor(words) : Words();
    words.push_back(arguments.front());
    words.insert(words.end(), limits.begin(), limits.end());
    words.insert(words.end(), arguments.begin() + 1, arguments.end());
    return test::Run({words});
  }

  // As the docs start it. Returns its address.
  std::string Start() const {
    const Outcome run =
        Engine({"run", "--detach", "--rm", "--name", name, "--read-only", "--cap-drop=all",
                "--publish", "127.0.0.1::7421", "--publish", "127.0.0.1::8421", "--volume",
                name + ":/var/lib/scenecast", image, "--insecure"});
    EXPECT_EQ(run.exit_code, 0) << run.err;
    const std::string port = Engine({"port", name, "7421/tcp"}).out;
    std::string address = port.substr(0, port.find('\n'));
    Must(AwaitHealth({address}));
    return address;
  }

  std::string image;
  // Of the container, and of its volume.
  const std::string name = "scenecast-test-" + wire::RandomHex(6);
};

TEST_F(Container, ANewOneOnTheSameVolumeHasTheScenes) {
  const RemoteScene before = Must(Must(Client::Connect({Start()})).CreateScene("kept"));
  const Asset model = Must(before.Upload(SampleGltf().Glb()));
  const Position position =
      Must(before.Commit(Edit().SetNode("a", {.model = Model{model}}))).position;
  const Still still = Must(before.Render({.shot = {64, 64}}));
  ASSERT_EQ(Engine({"stop", name}).exit_code, 0);
  ASSERT_TRUE(Eventually([&] { return Engine({"container", "inspect", name}).exit_code != 0; }));

  const RemoteScene after = Must(Must(Client::Connect({Start()})).GetScene("kept"));
  EXPECT_EQ(Must(after.Info()).position, position);
  EXPECT_EQ(Must(after.Render({.shot = {64, 64}})).data, still.data);
}

TEST_F(Container, ItServesThePage) {
  const RemoteScene scene = Must(Must(Client::Connect({Start()})).CreateScene("shown"));
  ASSERT_OK(scene.Commit(Edit().SetNode("a", {.mesh = Mesh{Box{}}})));
  const std::string port = Engine({"port", name, "8421/tcp"}).out;
  BrowserPage page("http://" + port.substr(0, port.find('\n')) + "/s/shown");
  EXPECT_TRUE(page.Shows(1)) << page.Log();
}

TEST_F(Container, HasAHealthCheckAPlainUserAndNoBuildTools) {
  Start();
  EXPECT_THAT(Engine({"image", "inspect", image}).out, HasSubstr("\"health\""));
  EXPECT_EQ(Engine({"exec", name, "scenecast", "health"}).exit_code, 0);
  EXPECT_EQ(Engine({"exec", name, "sh", "-c",
                    "id -u; for t in cc c++ ld make cmake; do command -v $t; done"})
                .out,
            "10001\n");
}

TEST_F(Container, ChecksItselfAndRefusesToBeOpenByAccident) {
  const Outcome checked = Engine({"run", "--rm", "--read-only", image, "--check"});
  EXPECT_EQ(checked.exit_code, 0) << checked.err;
  EXPECT_THAT(checked.out, HasSubstr("encoder: libx264"));
  EXPECT_THAT(Engine({"run", "--rm", image}).err, HasSubstr("needs --tokens"));
}

TEST_F(Container, AnUnwritableVolumeAndAMissingImageAreExplained) {
  const Scratch folder;
  const std::string mount = folder.path().string() + ":/var/lib/scenecast";
  EXPECT_THAT(Engine({"run", "--rm", "--volume", mount, image, "--insecure"}).err,
              AllOf(HasSubstr("Permission denied"), HasSubstr("chown -R 10001")));
  EXPECT_THAT(
      Engine({"run", "--rm", "--volume", name + ":/var/lib/scenecast:ro", image, "--insecure"}).err,
      HasSubstr("mount a writable volume"));
  EXPECT_FAILS(TestServer::Start({.where = "container:localhost/" + name}), "", "./run image");
}

}  // namespace

}  // namespace scenecast::test
