#include "tests/bench/table.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {
namespace {

struct Target {
  // Of a figure's name. The first that fits counts.
  std::string_view ending;
  double bound = 0;
  bool at_least = false;
};

constexpr bool kAtLeast = true;
constexpr Target kTargets[] = {
    {"building.over_boxes", 3},
    {"ten_buildings.over_boxes", 6},
    {"sphere.over_boxes", 1.5},
    {"points.over_boxes", 3},
    {"worst_psnr_db", 28, kAtLeast},
    {"exact_starts_after_ms", 250},
    {"rate_over_mujoco", 3, kAtLeast},
    {"time_over_mujoco", 1},
    {"in_orbit_frames", 5},
    {"gpu_pictures_a_second", 10'000, kAtLeast},
    {"over_mujoco", 3},
    {"over_gl_points", 1.3},
    {"studio_over_plain", 1.5},
    {"section_and_ghost_over_plain", 1.5},
    {"override_all_over_plain", 2},
    {"override_one_building_over_storey", 2},
    {"worst_over_three_js", 1},
    {"mean_high_over_three_js", 0.7},
    {"over_plain.kept_sun_shadow", 1.3},
    {"over_plain.fxaa_and_tone_mapper", 1.3},
    {"over_plain.lit_fog_sun_and_four_spots", 2.5},
    {"over_plain.100_silhouettes", 1.5},
    {"over_plain.100_draped_silhouettes", 1.5},
    {"colliding_over_free", 3},
    {"stored_over_unstored", 1.15},
    {"gpu.edit_to_pixel_ms", 5},
    {"gpu.fps_each", 60, kAtLeast},
    {"worst_over_allowed", 1},
    {"quiet_after_ms", 1000},
    {"recovery_seconds", 3},
    {"changes_only.over_bare_render", 0.5},
    {"over_allowance", 1},
    {".p99_over_p50", 1.5},
    {"plain.changes_only.psnr_db", 38, kAtLeast},
    {"peers.changes_only.psnr_db", 38, kAtLeast},
    {"full_redraw.faster_than_paraview", 3, kAtLeast},
    {"faster_than_captured_window", 1.3, kAtLeast},
    {"after_pause_over_usual", 1.5},
    {"during_upload_over_usual", 1.5},
    {"one_camera_8.renders_per_edit", 1},
    {"cpu_of_8_over_1", 2},
    {"still_32.frames", 0},
    {"still_32.percent_of_a_core", 1},
    {"_last_over_second", 1.1},
    {"soak.commits_per_second", 29.5, kAtLeast},
    {"move_one_largest_over_smallest", 2},
    {"speedup", 4, kAtLeast},
    {"state_bytes_each", 96},
    {"in_memory.commits_over_echoes", 0.5, kAtLeast},
    {"with_data_dir.commits_over_echoes", 0.25, kAtLeast},
    {"pipelined_over_no_history", 0.85, kAtLeast},
    {"single_over_no_history", 0.85, kAtLeast},
    {"worst_seek_over_load", 3},
    {".time_large_over_small", 12},
    {".peak_large_over_small", 12},
    {"peak_over_decoded", 4},
    {"other_view_p99_over_usual", 2},
    {"step_over_bare_bullet", 1.3},
    {"failover.kill.longest_seconds", 5},
    {"browser_over_native", 1.3},
    {"web.first_frame_ms", 1000},
    {"compressed_script_kb", 200},
    {"p95_from_picture_ms", 50},
};

std::string VerdictOn(const std::string& name, const nlohmann::ordered_json& value) {
  for (const Target& target : kTargets) {
    if (!name.ends_with(target.ending) || !value.is_number()) continue;
    const double figure = value;
    const bool met = target.at_least ? figure >= target.bound : figure <= target.bound;
    return fmt::format("  {} {}: {}", target.at_least ? "at least" : "at most", target.bound,
                       met ? "met" : "MISSED");
  }
  return "";
}

void AddRows(const std::string& prefix, const nlohmann::ordered_json& figures, std::string& table) {
  for (const auto& item : figures.items()) {
    const std::string name = prefix + item.key();
    const auto& value = item.value();
    if (value.is_object()) {
      AddRows(name + ".", value, table);
    } else {
      table += fmt::format("{:<58}{:>10}{}\n", name,
                           value.is_string() ? value.get<std::string>() : value.dump(),
                           VerdictOn(name, value));
    }
  }
}

}  // namespace

std::string TableOf(const nlohmann::ordered_json& suites) {
  std::string table = fmt::format("{:<58}{:>10}  Target\n", "Figure", "Value");
  AddRows("", suites, table);
  return table;
}

}  // namespace scenecast::bench
