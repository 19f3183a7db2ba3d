// Where a server keeps its scenes when nobody says, and what it does when that disk is full.

#include <cstring>

#include <gmock/gmock.h>
#include <scenecast/must.h>
#include <scenecast/scenecast.h>

#include "tests/support/eventually.h"
#include "tests/support/http.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/reserved_port.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

class DefaultStorage : public testing::Test {
 protected:
  Command ServerWith(const std::vector<std::string>& flags,
                     const std::string& data_home = "") const {
    Command command{
        {Program("scenecast-server"), "--listen", port.address()},
        {"HOME=" + home.path().string(), "XDG_DATA_HOME=" + data_home, "SCENECAST_STORE"}};
    command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
    return command;
  }

  // Runs a server, and returns whether it had the scene already.
  static bool OpenTheScene(const Command& command) {
    Process server(command);
    const std::string address = server.ReadLine().value_or("").substr(std::strlen("listening on "));
    return absl::IsAlreadyExists(
        Must(Client::Connect({.address = address})).CreateScene("room").status());
  }

  const Scratch home{};
  const ReservedPort port{};
};

TEST_F(DefaultStorage, IsAFolderForThePortInTheUsersData) {
  for (const std::string& data_home : {std::string(), (home.path() / "data").string()}) {
    EXPECT_FALSE(OpenTheScene(ServerWith({}, data_home)));
    EXPECT_TRUE(OpenTheScene(ServerWith({}, data_home)));
  }
  EXPECT_TRUE(std::filesystem::exists(home.path() / "data/scenecast" / port.number() / "format"));
  Process server(ServerWith({}));
  server.ReadLine();
  EXPECT_THAT(server.Log(), HasSubstr(home.path() / ".local/share/scenecast" / port.number()));
}

TEST_F(DefaultStorage, IsLeftAloneInMemoryAndOnPortZero) {
  for (const Command& command :
       {ServerWith({"--in-memory"}), ServerWith({"--listen", "127.0.0.1:0"})}) {
    for (int run = 0; run < 2; ++run) EXPECT_FALSE(OpenTheScene(command));
  }
  EXPECT_FALSE(std::filesystem::exists(home.path() / ".local"));
  EXPECT_EQ(test::Run(ServerWith({"--in-memory", "--data-dir", home.path()})).exit_code, 2);
}

TEST_F(DefaultStorage, ThatCannotBeUsedStopsTheStartAndNamesTheWayOut) {
  Process first(ServerWith({"--listen", "127.0.0.1:0", "--data-dir",
                            home.path() / ".local/share/scenecast" / port.number()}));
  first.ReadLine();
  Command homeless = ServerWith({});
  homeless.environment.emplace_back("HOME");
  for (const Command& command :
       {ServerWith({}), ServerWith({}, home.Write("file", "")), homeless}) {
    const Outcome outcome = test::Run(command);
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("--in-memory"));
  }
}

TEST_F(DefaultStorage, AFullDiskFailsTheHealthCheckUntilASceneIsDeleted) {
  // The disk is a small one in memory, which only the server sees.
  const std::vector<std::string> own_disk = {
      "unshare",  "--map-root-user",
      "--mount",  "sh",
      "-c",       R"(mount -t tmpfs -o size=40m disk "$0" && exec "$@")",
      home.path()};
  Command trial{own_disk};
  trial.arguments.emplace_back("true");
  if (test::Run(trial).exit_code != 0) GTEST_SKIP() << "this user may not mount";
  const ReservedPort metrics;
  Command command = ServerWith({"--metrics", metrics.address()});
  command.arguments.insert(command.arguments.begin(), own_disk.begin(), own_disk.end());
  command.environment.emplace_back("MESA_SHADER_CACHE_DISABLE=true");
  Process server(command);
  server.ReadLine();

  const Client client = Must(Client::Connect({.address = port.address()}));
  const RemoteScene large = Must(client.CreateScene("large"));
  const RemoteScene small = Must(client.CreateScene("small"));
  int nodes = 0;
  for (const size_t bytes : {900'000, 50'000, 1000}) {
    while (large
               .Commit(Edit().SetNode(std::to_string(++nodes),
                                      {.data = {{"k", std::string(bytes, 'x')}}}))
               .ok()) {
    }
  }
  EXPECT_TRUE(Eventually(
      [&] { return HttpGet(metrics.number(), "/health").find("503") != std::string::npos; }));
  EXPECT_THAT(HttpGet(metrics.number(), "/live"), HasSubstr("200"));
  EXPECT_THAT(std::string(AwaitHealth({.address = port.address(), .reconnect_for = {}}).message()),
              HasSubstr("cannot store"));
  EXPECT_OK(client.DeleteScene("large"));
  EXPECT_OK(AwaitHealth({.address = port.address()}));
  EXPECT_OK(small.Commit(Edit().SetNode("a", {.data = {{"k", std::string(900'000, 'x')}}})));
}

}  // namespace
}  // namespace scenecast::test
