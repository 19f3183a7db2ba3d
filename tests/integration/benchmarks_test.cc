// Each suite runs, briefly, and reports what it should. No test here judges a time.

#include <regex>

#include <nlohmann/json.hpp>

#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string Table(std::vector<std::string> arguments,
                  const std::vector<std::string>& environment = {}) {
  arguments.insert(arguments.begin(), Program("scenecast-bench"));
  const Outcome outcome = Run({arguments, environment});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

nlohmann::json Figures(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  return nlohmann::json::parse(Table(arguments));
}

// No figure is judged here, but the table must judge it rightly.
void ExpectVerdict(const std::string& table, const std::string& name, const std::string& target) {
  std::smatch row;
  ASSERT_TRUE(std::regex_search(
      table, row, std::regex(name + " +([0-9.]+)  (at (least|most) ([0-9.]+)): (met|MISSED)")))
      << table;
  const double figure = std::stod(row[1]);
  const double bound = std::stod(row[4]);
  EXPECT_GT(figure, 0);
  EXPECT_EQ(row[2], target);
  EXPECT_EQ(row[5] == "met", row[3] == "least" ? figure >= bound : figure <= bound);
}

TEST(Benchmarks, NeighboursHasEachLoadAndTheLossOfAWorker) {
  const std::string table = Table({"neighbours", "--size", "0.002", "--seconds", "2"});
  for (const std::string load :
       {"large_still", "blended_quads", "probes", "slow_shader", "triangles", "particles",
        "shadowed_lamps", "first_use_of_a_shader", "long_step", "many_steps", "many_stills"})
    ExpectVerdict(table, load + ".worst_over_allowed", "at most 1");
  ExpectVerdict(table, "workers_frozen.recovery_seconds", "at most 3");
}

TEST(Benchmarks, OrbitHasEachModelAndSkipsAMissingPeer) {
  const std::string table = Table({"orbit", "--size", "0.01", "--frames", "1", "--only", "s"},
                                  {"SCENECAST_MUJOCO_PYTHON=/nowhere"});
  ExpectVerdict(table, "ten_buildings.over_boxes", "at most 6");
  ExpectVerdict(table, "sphere.over_boxes", "at most 1.5");
  ExpectVerdict(table, "points.over_boxes", "at most 3");
  EXPECT_THAT(table, ContainsRegex("still.skipped +there is no MuJoCo"));
}

TEST(Benchmarks, ReviewHasItsTargets) {
  const std::string table = Table({"review", "--storeys", "1", "--frames", "1"});
  ExpectVerdict(table, "section_and_ghost_over_plain", "at most 1.5");
  ExpectVerdict(table, "override_all_over_plain", "at most 2");
}

TEST(Benchmarks, SensorsHasItsTargets) {
  const std::string table =
      Table({"sensors", "--storeys", "1", "--rounds", "1", "--panda", "absent"},
            {"SCENECAST_MUJOCO_PYTHON"});
  ExpectVerdict(table, "in_orbit_frames", "at most 5");
  EXPECT_THAT(table, ContainsRegex("together_pictures_a_second +[1-9]"));
}

TEST(Benchmarks, PlainPointsCoverThePixelsThatOursDo) {
  const nlohmann::json figures =
      Figures({"orbit", "--size", "0.02", "--frames", "1", "--only", "exact_cloud"});
  EXPECT_NEAR(figures.at("exact_cloud").at("pixels_covered_over_theirs"), 1, 0.03);
}

TEST(Benchmarks, ThePipelineHasEachStage) {
  const nlohmann::json figures =
      Figures({"pipeline", "--frames", "2", "--views", "2", "--seconds", "0.01"});
  for (const char* stage : {"planning_cpu_ms", "driver_cpu_ms", "readback_cpu_ms", "encode_ms"})
    EXPECT_GT(figures.at("each_frame").at(stage), 0) << stage;
  EXPECT_GT(figures.at("many_views").at("fps_each_without_codec"), 0);
}

TEST(Benchmarks, LatencyHasBothKindsOfRedraw) {
  const nlohmann::json figures = Figures({"latency", "--frames", "3"});
  for (const char* redraw : {"changes_only", "full_redraw"}) {
    for (const char* key : {"edit_to_pixel_ms_p99", "over_bare_render", "bytes_per_frame"})
      EXPECT_GT(figures.at("shadows").at(redraw).at(key), 0) << redraw << key;
    EXPECT_GE(figures.at("plain").at(redraw).at("psnr_db"), 38);
  }
}

TEST(Benchmarks, PeersAreRacedOrSkippedWithAReason) {
  const std::vector<std::string> briefly = {"peers", "--rounds", "1", "--edits", "2"};
  // ParaView takes long to start, so only the other is on the path.
  const Scratch programs;
  for (const std::string name : {"Xvfb", "ffmpeg"})
    std::filesystem::create_symlink("/usr/bin/" + name, programs.path() / name);
  ExpectVerdict(Table(briefly, {"PATH=" + programs.path().string()}),
                "full_redraw.faster_than_captured_window", "at least 1.3");
  const std::string table = Table(briefly, {"PATH=/nowhere"});
  EXPECT_THAT(table, ContainsRegex("peers.paraview.skipped +there is no pvserver"));
  EXPECT_THAT(table, ContainsRegex("peers.captured_window.skipped +there is no Xvfb"));
  EXPECT_THAT(table, ContainsRegex("changes_only.psnr_db +[0-9.]+  at least 38: met"));
  EXPECT_THAT(table, testing::Not(HasSubstr("faster_than")));
}

TEST(Benchmarks, TheWebViewerIsRacedOrSkippedWithAReason) {
  const std::string table = Table({"web", "--rounds", "1", "--inputs", "1", "--minutes", "0.03"});
  ExpectVerdict(table, "input_to_screen.browser_over_native", "at most 1.3");
  ExpectVerdict(table, "web.first_frame_ms", "at most 1000");
  ExpectVerdict(table, "memory_last_over_second", "at most 1.1");
  EXPECT_THAT(table, ContainsRegex("compressed_script_kb +[0-9.]+  at most 200: met"));
  EXPECT_THAT(Table({"web"}, {"PATH=/nowhere"}),
              ContainsRegex("web.skipped +there is no chromium"));
}

TEST(Benchmarks, SoundHasTheCostOfMixingAndSkipsMissingPeers) {
  const std::string table = Table({"sound", "--seconds", "0.4"}, {"PATH=/nowhere"});
  EXPECT_THAT(table, ContainsRegex("percent_of_a_core.1024_sounds +[0-9.]+"));
  EXPECT_THAT(table, ContainsRegex("offset.skipped +there is no chromium"));
}

TEST(Benchmarks, StallsHaveAPauseAndAnUpload) {
  const nlohmann::json figures = Figures({"stalls", "--pauses", "1", "--megabytes", "1"});
  for (const char* key : {"after_pause_over_usual", "during_upload_over_usual"})
    EXPECT_GT(figures.at("changes_only").at(key), 0) << key;
}

TEST(FleetBenchmark, FailoverHasEachKindOfLoss) {
  const std::string table = Table({"failover", "--rounds", "1"});
  ExpectVerdict(table, "kill.longest_seconds", "at most 5");
  for (const char* figure : {"freeze.median_seconds", "drain.median_seconds", "at_follower_ms"})
    EXPECT_THAT(table, HasSubstr(figure));
}

TEST(Benchmarks, TheSoakStartsInAnOldScene) {
  const nlohmann::json figures = Figures({"soak", "--minutes", "0.03", "--nodes", "20"});
  EXPECT_EQ(figures.at("scene_days"), 180);
  EXPECT_GT(figures.at("disk_mb").back(), 0);
  EXPECT_GT(figures.at("memory_last_over_second"), 0);
}

TEST(Benchmarks, ViewersHaveEachAudience) {
  const nlohmann::json figures = Figures({"viewers", "--edits", "1", "--still-seconds", "0.1"});
  EXPECT_LT(figures.at("changes_only").at("one_camera_32").at("renders_per_edit"), 3);
  EXPECT_EQ(figures.at("changes_only").at("still_32").at("frames"), 0);
  EXPECT_GT(figures.at("full_redraw").at("cpu_of_8_over_1"), 0);
  EXPECT_GT(figures.at("own_colors_30").at("all_reconnected_ms"), 0);
}

TEST(Benchmarks, HistoryIsCommittedAndSought) {
  const nlohmann::json figures = Figures({"history", "--nodes", "20", "--revisions", "100"});
  EXPECT_EQ(figures.at("revisions"), 111);
  EXPECT_GT(figures.at("pipelined_over_no_history"), 0);
  EXPECT_GT(figures.at("worst_seek_over_load"), 0);
}

TEST(Benchmarks, CommitsHaveEachStore) {
  const nlohmann::json figures = Figures({"commits", "--commits", "200"});
  EXPECT_GT(figures.at("in_memory").at("commits_over_echoes"), 0);
  for (const char* store : {"with_data_dir", "with_postgresql"})
    EXPECT_GT(figures.at(store).at("commits_per_save"), 0) << store;
}

TEST(Benchmarks, AssetsHaveBothSizes) {
  const nlohmann::json figures = Figures({"assets", "--triangles", "2000", "--rounds", "1"});
  EXPECT_EQ(figures.at("small").at("triangles"), 200);
  EXPECT_GT(figures.at("large").at("other_view_p99_over_usual"), 0);
  EXPECT_GT(figures.at("time_large_over_small"), 0);
}

TEST(Benchmarks, FormatsHaveTheirGrowth) {
  const nlohmann::json figures =
      Figures({"formats", "--triangles", "2000", "--rounds", "1", "--only", "step"});
  EXPECT_GT(figures.at("step").at("time_large_over_small"), 0);
  EXPECT_GT(figures.at("step").at("other_view_p99_over_usual"), 0);
}

TEST(Benchmarks, ScaleHasEachSize) {
  const nlohmann::json figures = Figures({"scale", "--nodes", "1000"});
  EXPECT_GT(figures.at("move_one_largest_over_smallest"), 0);
  for (const char* size : {"nodes_10", "nodes_100", "nodes_1000", "instances_10000"}) {
    for (const char* key : {"move_one_commit_us", "move_one_sync_us", "render_ms"})
      EXPECT_GT(figures.at(size).at(key), 0) << size << key;
    EXPECT_EQ(figures.at(size).at("move_one_upload_bytes"), 96);
  }
  EXPECT_GT(figures.at("nodes_1000").at("bytes_each"), 0);
}

}  // namespace
}  // namespace scenecast::test
