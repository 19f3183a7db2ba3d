// Several viewers at once, and what an operator sees of a server.

#include <regex>

#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "tests/support/http.h"
#include "tests/support/live_server.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;

class Operations : public LiveServerTest {
 protected:
  Operations()
      : LiveServerTest(
            {"--metrics", "127.0.0.1:0", "--log-format", "json", "--verbose", "--max-watches", "2"},
            "process") {}
};

TEST_F(Operations, ViewersOfOneShotShareARenderAndEachHasItsOwnEncoder) {
  SetStage();
  // On a realtime clock, a viewer who joins at a later tick gets a render of its own.
  Commit(Edit().SetScene({.clock = ClockMode::kManual}).SetNode("card", Card("red")));
  std::vector<Player> players;
  for (const Codec codec : {Codec::kH264, Codec::kH264, Codec::kJpeg, Codec::kRaw}) {
    players.push_back(
        Play({.shot = {64, 64}, .stream = {.codecs = {codec}, .max_fps = 1000, .sharpen = false}}));
    EXPECT_TRUE(Must(players.back().Next()).packet().keyframe) << "a late joiner of a still scene";
  }
  EXPECT_EQ(Stat("frames_shared"), 3);
  Player other = Play(
      {.shot = {
           .width = 64, .height = 64, .materials = {{"green", {.base_color = Rgb(0x0000ff)}}}}});
  const Position changed = Commit(Edit().UpdateNode("card", {.mesh = Mesh{.material = "green"}}));
  for (Player& player : players)
    EXPECT_PIXEL(Must(player.WaitFor(changed)).ToImage(), 32, 32, 0x00ff00, 12);
  EXPECT_PIXEL(Must(other.WaitFor(changed)).ToImage(), 32, 32, 0x0000ff, 12);
  EXPECT_EQ(Stat("frames_shared"), 6);
}

TEST_F(Operations, APausedOrStalledViewerHoldsNobodyUp) {
  SetStage();
  Player paused = Play({.shot = {64, 64}, .stream = {.paused = true}});
  const Player stalled = Play({.shot = {48, 48}});
  const Watch unread = Must(scene.OpenWatch());
  Player live = Play({.shot = {32, 32}, .stream = {.sharpen = false}});
  Position last;
  for (int i = 0; i < 30; ++i)
    ASSERT_OK(live.WaitFor(
        last = Commit(Edit().SetNode("a", {.data = {{"k", std::string(900'000, 'a' + i % 2)}}}))));
  EXPECT_EQ(paused.view().waiting(), 0);
  EXPECT_LE(Stat("frames_sent"), 31 + 12);
  ASSERT_OK(paused.view().Update({.stream = StreamSettings{}}));
  EXPECT_EQ(Must(paused.Next()).packet().info.position.revision, last.revision);
  const Watch second = Must(scene.OpenWatch());
  EXPECT_FAILS(scene.OpenWatch(), "LIMIT_EXCEEDED", "max_watches");
}

TEST_F(Operations, MetricsCountCommitsFramesAndStages) {
  ASSERT_OK(Play().WaitFor(Commit(Edit().SetNode("a", {}))));
  const std::string log = server.Log();
  std::smatch port;
  ASSERT_TRUE(std::regex_search(log, port, std::regex("\"port\":\"(\\d+)\"")));
  const std::string page = HttpGet(port.str(1), "/metrics");
  for (const char* line :
       {"scenecast_commits_total 1\n", "scenecast_scenes 1\n",
        "# TYPE scenecast_frames_sent_total counter", "scenecast_engine_objects ",
        "scenecast_stage_seconds_count{stage=\"render\"} ",
        "scenecast_stage_seconds_bucket{stage=\"commit\",le=\"+Inf\"} 1\n"})
    EXPECT_THAT(page, HasSubstr(line));
}

TEST_F(Operations, EveryLineOfTheLogIsOneObjectWhateverAClientWrites) {
  EXPECT_FAILS(scene.Commit(Edit().UpdateNode("\"}\n{\"level\":\"forged\"} %v {}", {})),
               "INVALID_NAME", "");
  int failures = 0;
  for (const absl::string_view line : absl::StrSplit(server.Log(), '\n', absl::SkipEmpty())) {
    const nlohmann::json entry = nlohmann::json::parse(std::string(line), nullptr, false);
    ASSERT_TRUE(entry.is_object()) << line;
    EXPECT_NE(entry.at("level"), "forged");
    failures += entry.value("reason", "") == "INVALID_NAME" ? 1 : 0;
  }
  EXPECT_EQ(failures, 1);
}

}  // namespace

}  // namespace scenecast::test
