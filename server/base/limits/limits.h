// The server's limits. Each is a flag, is published in ServerInfo, and is named when it is hit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include <absl/status/status.h>

namespace scenecast {

// The machine's, or less if a container or ulimit allows less.
uint64_t MemoryAllowed();
inline uint64_t QuarterOfMemory() { return MemoryAllowed() / 4; }
// 4,096, or fewer if a container or ulimit leaves no room for their threads.
uint64_t CallsAllowed();

// AllLimits() says what each one means. If a default depends on the memory, state it there too.
struct Limits {
  uint64_t max_scenes = 1024;
  uint64_t max_views = 64;
  uint64_t max_nodes = 1'000'000;
  uint64_t max_hierarchy_depth = 256;
  uint64_t max_node_data_bytes = 1 << 20;
  uint64_t max_instances = 4'000'000;
  uint64_t max_parts = 5'000'000;
  uint64_t max_triangles = 50'000'000;
  uint64_t max_geometry_bytes = 1 << 30;
  uint64_t max_textured_materials = 1000;
  uint64_t max_textures = 2500;
  uint64_t max_trail_points = 1'000'000;
  uint64_t max_timed_poses = 256;
  uint64_t max_emitters = 1024;
  uint64_t max_sub_emitters = 256;
  uint64_t max_particles = 2'000'000;
  uint64_t max_particle_textures = 32;
  uint64_t max_particle_work = 8'000'000'000;
  uint64_t max_particle_overdraw = 48;
  uint64_t max_particle_watches = 16;
  uint64_t max_waiting_events = 16384;
  uint64_t max_colliders = 100'000;
  uint64_t max_collider_triangles = 4'000'000;
  uint64_t max_bodies = 10'000;
  uint64_t max_contacts = 200'000;
  uint64_t max_physics_work = 36'000'000;
  uint64_t max_joints = 10'000;
  uint64_t max_cloth_vertices = 32'768;
  uint64_t max_cloth_work = 250'000'000;
  uint64_t pick_history_seconds = 5;
  uint64_t max_pick_history_bytes = 32 << 20;
  uint64_t max_directional_lights = 8;
  uint64_t max_local_lights = 4096;
  uint64_t max_probes = 8;
  uint64_t max_fog_volumes = 64;
  uint64_t max_silhouettes = 1024;
  uint64_t max_stuck_decals = 256;
  uint64_t max_lighting_emitters = 64;
  uint64_t max_camera_textures = 16;
  uint64_t max_overlays = 4096;
  uint64_t max_sounds = 1024;
  uint64_t max_reverb_zones = 256;
  uint64_t max_buses = 64;
  uint64_t max_voices = 64;
  uint64_t max_sound_seconds = 1200;
  uint64_t max_mix_seconds = 10;
  uint64_t max_shaders = 16;
  uint64_t max_shader_bytes = 64 << 10;
  uint64_t max_shader_milliseconds = 10'000;
  uint64_t max_graph_nodes = 512;
  uint64_t max_graph_cost = 1000;
  uint64_t max_graph_file_bytes = 32 << 20;
  uint64_t max_operations = 4'000'000;
  uint64_t max_message_bytes = 64 << 20;
  uint64_t max_commit_bytes = 1 << 30;
  uint64_t max_transport_memory_bytes = std::max<uint64_t>(QuarterOfMemory() / 8, 256 << 20);
  uint64_t max_request_memory_bytes = QuarterOfMemory();
  uint64_t max_step_seconds = 3600;
  uint64_t max_connections = 4096;
  uint64_t connection_idle_seconds = 600;
  uint64_t remembered_commits = 1024;
  uint64_t max_asset_bytes = 1 << 30;
  uint64_t max_model_parts = 100'000;
  uint64_t max_image_side = 16384;
  uint64_t max_solid_triangles = 500'000;
  uint64_t max_solid_depth = 24;
  uint64_t max_conversions = 4;
  uint64_t max_conversion_seconds = 300;
  uint64_t max_conversion_memory_bytes = std::max<uint64_t>(QuarterOfMemory(), 1 << 30);
  uint64_t max_asset_memory_bytes = QuarterOfMemory();
  uint64_t asset_retention_seconds = 3600;
  uint64_t max_still_side = 8192;
  uint64_t max_still_memory_bytes = QuarterOfMemory();
  uint64_t max_batch_stills = 1024;
  uint64_t max_rays = 4'000'000;
  uint64_t max_video_side = 4096;
  uint64_t max_shot_materials = 64;
  uint64_t max_part_rules = 64;
  uint64_t max_view_memory_bytes = QuarterOfMemory();
  uint64_t max_frame_seconds = 300;
  uint64_t max_render_workers = std::clamp<uint64_t>(MemoryAllowed() >> 30, 3, 16);
  uint64_t max_worker_memory_bytes = 3 * QuarterOfMemory();
  uint64_t upload_slice_milliseconds = 4;
  uint64_t target_frame_microseconds = 16'667;
  uint64_t max_video_memory_bytes = 2 * QuarterOfMemory();
  uint64_t max_lod_memory_bytes = QuarterOfMemory() / 4;
  uint64_t max_scene_memory_bytes = QuarterOfMemory();
  uint64_t max_watches = 256;
  uint64_t retained_revisions = 10'000;
  uint64_t undo_depth = 100;
  uint64_t history_seconds = 3600;
  uint64_t max_history_bytes = 64 << 20;
  uint64_t max_history_memory_bytes = QuarterOfMemory() / 4;
  uint64_t stored_history_seconds = uint64_t{30} * 24 * 3600;
  uint64_t max_stored_history_bytes = 512 << 20;
  uint64_t max_checkpoints = 64;
  uint64_t max_links = 1024;
  uint64_t max_link_seconds = uint64_t{366} * 24 * 3600;
  uint64_t max_lock_seconds = 300;
  uint64_t presence_grace_seconds = 10;
  uint64_t upload_resume_seconds = 120;
  uint64_t volatile_save_seconds = 5;
  uint64_t snapshot_after_bytes = 1 << 20;
  uint64_t drain_seconds = 10;
  uint64_t lease_milliseconds = 3000;
  uint64_t handover_seconds = 2;
  uint64_t unload_after_seconds = 900;
  uint64_t handover_history_seconds = 3600;
  uint64_t max_handover_history_bytes = 32 << 20;
  uint64_t database_timeout_seconds = 10;
  uint64_t max_database_connections = 6;
  uint64_t max_blob_cache_bytes = uint64_t{8} << 30;
  uint64_t max_calls = CallsAllowed();
  uint64_t max_web_connections = max_calls;
  uint64_t max_client_calls = std::min<uint64_t>(1024, max_calls / 2);
  uint64_t max_client_connections = 1024;
  uint64_t max_client_views = 64;
  uint64_t max_client_commit_rate = 1'000'000;
  uint64_t max_client_upload_bytes = uint64_t{64} << 30;
};

using LimitField = uint64_t Limits::*;

struct LimitInfo {
  const char* name;
  LimitField field;
  const char* meaning;
  // The most that a flag may ask for: beyond it, something other than our check would fail.
  uint64_t ceiling;
  // Set if the default depends on the machine. --help shows it in place of the number, so that the
  // manual, which is generated from --help, is the same everywhere.
  const char* default_in_words = nullptr;
};

std::span<const LimitInfo> AllLimits();

// LIMIT_EXCEEDED, naming the limit, if `amount` is above it. `what` reads as "nodes in the scene".
absl::Status CheckLimit(const Limits& limits, LimitField field, uint64_t amount,
                        std::string_view what);

// For what was within the limits somewhere else, or at another time.
Limits HighestLimits();

}  // namespace scenecast
