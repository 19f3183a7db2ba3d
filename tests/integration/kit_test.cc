// The test kit, as the author of a test meets it.

#include <list>

#include <gtest/gtest-spi.h>

#include "tests/support/live_server.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class Kit : public testing::Test {
 protected:
  Command Subjects(const std::string& filter, Words environment) const {
    environment.insert(environment.begin(), {"SCENECAST_UPDATE_GOLDENS", "SCENECAST_TEST_OUTPUT"});
    return {{Program("scenecast-kit-subjects"), "--gtest_filter=" + filter},
            environment,
            folder.path()};
  }
  Outcome Try(const std::string& filter, const Words& environment = {}) const {
    return test::Run(Subjects(filter, environment));
  }

  const Scratch folder{};
};

TEST_F(Kit, AGoldenIsAskedForWrittenMatchedAndExplained) {
  EXPECT_THAT(Try("*.Golden", {"COLOR=ff0000"}).out,
              AllOf(HasSubstr("SCENECAST_UPDATE_GOLDENS=1 writes it"), HasSubstr("1 FAILED")));
  ASSERT_EQ(Try("*.Golden", {"COLOR=ff0000", "SCENECAST_UPDATE_GOLDENS=1"}).exit_code, 0);
  const ImageFile golden = Must(LoadImage(folder.path() / "goldens/crate.png"));
  EXPECT_THAT(golden.renderer, HasSubstr("OpenGL"));
  EXPECT_EQ(Try("*.Golden", {"COLOR=fe0100"}).exit_code, 0);

  ASSERT_OK(golden.image.SavePng(folder.path() / "goldens/crate.png", "an older one"));
  const Outcome failed = Try("*.Golden", {"COLOR=e00000"});
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.out, AllOf(HasSubstr("pixels differ"), HasSubstr("from \"an older one\""),
                                HasSubstr("The server's log")));
  const auto left = [&](const std::string& name) {
    return Must(LoadImage(folder.path() / "scenecast-failures/Subject.Golden" / name)).image;
  };
  EXPECT_EQ(left("crate-expected.png"), golden.image);
  EXPECT_EQ(left("crate-actual.png"), left("last.png"));
  EXPECT_PIXEL(left("crate-difference.png"), 32, 32, 0xff0000);
}

TEST_F(Kit, AServerThatDiesFailsOneTestAndIsReplaced) {
  EXPECT_THAT(Try("*.KillsItsServer:*.RunsAfterThat").out,
              AllOf(HasSubstr("died of signal 9"), HasSubstr("OK ] Subject.RunsAfterThat"),
                    HasSubstr("1 FAILED")));
}

TEST_F(Kit, ACrashedTestTakesEvenAFrozenServerAlong) {
  ASSERT_EQ(Try("Abandons.*").exit_code, 128 + SIGKILL);
  EXPECT_TRUE(Eventually(
      [&] { return !AwaitHealth({.address = folder.Read("address"), .reconnect_for = {}}).ok(); }));
}

TEST_F(Kit, AtAnAddressAbandonedScenesExpireAndFlagsSkip) {
  const TestServer server = Must(TestServer::Start());
  const Client client = Must(Client::Connect({server.address()}));
  const Words there = {"SCENECAST_TEST_SERVER=" + server.address()};
  ASSERT_EQ(Try("Abandons.*", there).exit_code, 128 + SIGKILL);
  EXPECT_EQ(folder.Read("address"), server.address());
  EXPECT_TRUE(Eventually([&] { return Must(client.ListScenes()).empty(); }));
  EXPECT_THAT(Try("NeedsFlags.*", there).out, HasSubstr("SKIPPED"));
  EXPECT_THAT(Try("NeedsFlags.*").out, HasSubstr("PASSED  ] 1 test"));
}

TEST_F(Kit, ThreeHundredTestsSixteenAtOnceGiveThePixelsTheyGiveAlone) {
  ASSERT_THAT(Try("Of/Many.*", {"SCENECAST_UPDATE_GOLDENS=1"}).out,
              HasSubstr("PASSED  ] 300 tests"));
  const TestServer server = Must(TestServer::Start());
  std::list<Process> shards;
  for (int i = 0; i < 16; ++i) {
    shards.emplace_back(
        Subjects("Of/Many.*", {"SCENECAST_TEST_SERVER=" + server.address(), "GTEST_TOTAL_SHARDS=16",
                               "GTEST_SHARD_INDEX=" + std::to_string(i)}));
  }
  for (Process& shard : shards) {
    const Outcome outcome = shard.Wait();
    EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  }
  const Client client = Must(Client::Connect({server.address()}));
  EXPECT_GE(Must(client.Stats()).at("render_count"), 300);
  EXPECT_TRUE(Must(client.ListScenes()).empty());
}

TEST_F(Kit, EachWayOfHavingNoServerIsExplained) {
  const auto said = [&](const Words& environment) {
    return Try("*.RunsAfterThat", environment).out;
  };
  const auto program = [&](const std::string& name, const std::string& body) {
    std::string path = folder.Write(name, "#!/bin/sh\n" + body);
    fs::permissions(path, fs::perms::owner_all);
    return path;
  };
  const auto engine = [&](const std::string& body) {
    return said({"SCENECAST_TEST_SERVER=container:x",
                 "SCENECAST_CONTAINER_ENGINE=" + program("engine", body)});
  };
  EXPECT_THAT(said({"SCENECAST_TEST_SERVER=docker:image"}), HasSubstr("it must be process"));
  EXPECT_THAT(said({"SCENECAST_TLS=1"}), HasSubstr("unset them"));
  EXPECT_THAT(said({"SCENECAST_TEST_SERVER=process:/none"}),
              HasSubstr("cannot find the program /none"));
  EXPECT_THAT(said({"SCENECAST_TEST_SERVER=container", "SCENECAST_CONTAINER_ENGINE", "PATH=/none"}),
              HasSubstr("Install podman or Docker"));
  EXPECT_THAT(engine("echo 'No such image: x' >&2; exit 125"), HasSubstr("./run image"));
  EXPECT_THAT(engine("echo 'no daemon' >&2; exit 125"),
              AllOf(HasSubstr("no daemon"), HasSubstr("choose another engine")));
  EXPECT_FAILS(StartProcess({"--device", "63"}), "", "no usable EGL device");
  const std::chrono::milliseconds brief(200);
  EXPECT_FAILS(
      TestServer::Start({.where = "process:" + program("mute", "exec cat"), .patience = brief}), "",
      "did not say within 200 ms");
  Proxy nothing("127.0.0.1:0");
  nothing.SetDown(true);
  EXPECT_FAILS(TestServer::Start({.where = nothing.address(), .patience = brief}), "", "Start it");
}

class Matchers : public LiveServerTest {
 protected:
  // Ten pixels to a metre, so the card is from 40 to 60.
  Picture TwoCards() const {
    SetStage();
    Commit(Edit().SetNode("front", Card("red")).SetNode("hidden", Card("blue", {0, 0, -1})));
    return Capture({100, 100});
  }
};

TEST_F(Matchers, HoldAndFailAtTheirEdges) {
  const Picture picture = TwoCards();
  EXPECT_THAT(picture, HasPixel(40, 40, Rgb(0xfd0200)));
  EXPECT_THAT(picture, Not(HasPixel(40, 40, Rgb(0xfc0000))));
  EXPECT_THAT(picture, Not(HasPixel(40, 40, Rgb(0xff0000, 0.5))));
  EXPECT_THAT(picture, AllOf(ShowsNode("front"), Not(ShowsNode("hidden"))));
  EXPECT_THAT(picture, NodeCovers("front", {40, 40, 20, 20}));
  EXPECT_THAT(picture, Not(NodeCovers("front", {40, 40, 20, 21})));
  EXPECT_THAT(picture, NodeShare("front", 0.04));
  EXPECT_THAT(picture, Not(NodeShare("front", testing::Gt(0.04))));
  EXPECT_THAT(picture, AllOf(HasDepth(50, 50, 5), Not(HasDepth(50, 50, 5.01)), HasDepth(0, 0, 0)));
}

TEST_F(Matchers, WhatCannotBeCheckedFailsEvenUnderNot) {
  const Scratch failures;
  const Picture picture = TwoCards();
  setenv("SCENECAST_TEST_OUTPUT", failures.path().c_str(), 1);
  unsetenv("SCENECAST_UPDATE_GOLDENS");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(picture, Not(MatchesGolden("none.png"))), "cannot read");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(picture, Not(HasPixel(100, 0, Rgb(0)))), "outside");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(picture, Not(NodeCovers("a", {1, 1, UINT32_MAX, 1}))),
                          "outside");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(Picture{Render()}, Not(ShowsNode("a"))), "no depth and IDs");
}

}  // namespace

}  // namespace scenecast::test
