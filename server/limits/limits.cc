#include "server/limits/limits.h"

#include <algorithm>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include "wire/errors.h"

namespace scenecast {
namespace {

constexpr uint64_t kBillion = 1'000'000'000;
constexpr uint64_t kTwoGiB = (uint64_t{1} << 31) - 1;

#define LIMIT(name, meaning, ceiling) \
  { #name, &Limits::name, meaning, ceiling }

constexpr LimitInfo kLimits[] = {
    LIMIT(max_scenes, "Scenes on the server", kBillion),
    LIMIT(max_views, "Open views on the server", kBillion),
    LIMIT(max_nodes, "Nodes in a scene", kBillion),
    LIMIT(max_hierarchy_depth, "Levels of nodes in a scene", 4096),
    LIMIT(max_node_data_bytes, "Bytes of a node's tags and data", kTwoGiB),
    LIMIT(max_instances, "Instances in a scene", 5'000'000),
    LIMIT(max_parts, "Meshes, primitives, joints, billboards and decals that a scene draws",
          5'000'000),
    LIMIT(max_triangles, "Triangles in a scene", 100'000'000),
    LIMIT(max_geometry_bytes, "Bytes of a scene's distinct geometry on the GPU", 1'400'000'000),
    LIMIT(max_textured_materials, "Materials of a scene that have textures or a shader", 1000),
    LIMIT(max_textures, "Textures of all the materials of a scene", 2500),
    LIMIT(max_trail_points, "Points of all the trails of a scene", 1'000'000),
    LIMIT(max_timed_poses, "Timed poses that a node has yet to reach", 65536),
    LIMIT(max_emitters, "Emitters in a scene, without sub-emitters", 65536),
    LIMIT(max_sub_emitters, "Sub-emitters that play at once in a scene", 65536),
    LIMIT(max_particles, "Particles that the pools of a scene's emitters hold", 10'000'000),
    LIMIT(max_particle_textures, "Textures of a scene's particles", 32),
    LIMIT(max_particle_work, "Particle-ticks that one commit may simulate", INT64_MAX),
    LIMIT(max_particle_overdraw, "Times over that a frame's particles may cover it", kBillion),
    LIMIT(max_particle_watches, "Watches of a scene's particles", 1024),
    LIMIT(max_waiting_events, "Births, deaths, contacts or inputs that wait for one watch",
          1'000'000),
    LIMIT(max_colliders, "Colliders in a scene", 1'000'000),
    LIMIT(max_collider_triangles, "Triangles in a scene's mesh colliders", 100'000'000),
    LIMIT(max_bodies, "Dynamic bodies and characters in a scene", 20'000),
    LIMIT(max_contacts, "Pairs of a scene's colliders that are near one another", 10'000'000),
    LIMIT(max_physics_work, "Colliders times the ticks that one commit steps, if there is a body",
          uint64_t{1} << 60),
    LIMIT(pick_history_seconds, "Seconds that a frame can be picked in once the scene has changed",
          kBillion),
    LIMIT(max_pick_history_bytes, "Bytes of earlier states that a scene keeps for picks",
          uint64_t{1} << 60),
    LIMIT(max_directional_lights, "Directional lights in a scene", 8),
    LIMIT(max_local_lights, "Point and spot lights in a scene", 65536),
    LIMIT(max_probes, "Reflection probes in a scene", 16),
    LIMIT(max_camera_textures, "Textures of a scene's materials that show a camera", 64),
    LIMIT(max_overlays, "Labels and overlays in a scene, or in a shot", 65536),
    LIMIT(max_shaders, "Different shaders in a scene's materials", 32),
    LIMIT(max_shader_bytes, "Bytes in one shader", 1 << 20),
    LIMIT(max_shader_milliseconds, "Milliseconds that one shader may take to compile", 600'000),
    LIMIT(max_operations, "Operations and preconditions in a commit", kBillion),
    LIMIT(max_message_bytes, "Bytes in one message to the server", kTwoGiB),
    LIMIT(max_commit_bytes, "Bytes in all the messages of a commit", kTwoGiB),
    LIMIT(max_transport_memory_bytes, "Bytes of messages that gRPC has yet to hand over",
          INT64_MAX),
    LIMIT(max_step_seconds, "Seconds that one commit may step", 1'000'000),
    LIMIT(max_connections, "Connection tokens of a scene", kBillion),
    LIMIT(connection_idle_seconds, "Seconds that an unused token lasts", kBillion),
    LIMIT(remembered_commits, "Answers that a connection keeps for retries", kBillion),
    LIMIT(max_asset_bytes, "Bytes in one asset", kTwoGiB),
    LIMIT(max_model_parts, "Parts of one model, and primitives that it draws", 5'000'000),
    LIMIT(max_image_side, "Pixels along a side of a texture", 16384),
    LIMIT(max_asset_memory_bytes, "Bytes of uploaded and decoded assets on the server", INT64_MAX),
    LIMIT(asset_retention_seconds, "Seconds that an unused asset is kept", kBillion),
    LIMIT(max_still_side, "Pixels along a side of a still", 16384),
    LIMIT(max_still_memory_bytes, "Estimated bytes of the stills in progress on the server",
          INT64_MAX),
    LIMIT(max_video_side, "Pixels along a side of a view", 8192),
    LIMIT(max_shot_materials, "Material patches in a still or a view", 64),
    LIMIT(max_view_memory_bytes, "Estimated bytes of the open views' targets and encoders",
          INT64_MAX),
    LIMIT(max_frame_seconds, "Seconds for one picture, after which it fails", kBillion),
    LIMIT(max_render_workers, "Processes that render", 1024),
    LIMIT(max_worker_memory_bytes, "Measured bytes of all the processes that render", INT64_MAX),
    LIMIT(target_frame_microseconds, "Microseconds that a moving view's frame may take unreduced",
          kBillion),
    LIMIT(max_video_memory_bytes, "Bytes of textures, geometry and targets on the device",
          uint64_t{1} << 50),
    LIMIT(max_lod_memory_bytes, "Bytes of levels of detail", uint64_t{1} << 50),
    LIMIT(upload_slice_milliseconds, "Milliseconds at a time that uploads take from other frames",
          60'000),
    LIMIT(max_scene_memory_bytes, "Estimated bytes of all scenes and checkpoints", INT64_MAX),
    LIMIT(max_watches, "Open watches on the server", kBillion),
    LIMIT(retained_revisions, "Revisions of a scene that a watch can resume from", kBillion),
    LIMIT(undo_depth, "Commits that a client can undo", 10'000),
    LIMIT(history_seconds, "Seconds that a commit is kept for watches and undo", kBillion),
    LIMIT(max_history_bytes, "Bytes that a scene keeps for watches, and again for undo", INT64_MAX),
    LIMIT(max_history_memory_bytes, "Bytes that all scenes keep for watches and undo", INT64_MAX),
    LIMIT(max_checkpoints, "Checkpoints of a scene", 4096),
    LIMIT(max_lock_seconds, "Seconds that a node can be locked for at a time", 1'000'000),
    LIMIT(presence_grace_seconds, "Seconds that a client outlives its broken presence", kBillion),
    LIMIT(upload_resume_seconds, "Seconds that a broken upload is kept", kBillion),
    LIMIT(volatile_save_seconds, "Seconds between saves of volatile commits", kBillion),
    LIMIT(snapshot_after_bytes, "Bytes of a scene's log before a snapshot can replace it",
          INT64_MAX),
    LIMIT(drain_seconds, "Seconds that a stopping server gives the calls in progress", 3600),
    LIMIT(lease_milliseconds, "Milliseconds that a silent server of a fleet keeps its scenes",
          600'000),
    LIMIT(handover_seconds,
          "Seconds after the proxy sends a scene's calls elsewhere that it follows them", kBillion),
    LIMIT(unload_after_seconds, "Seconds that a server of a fleet keeps an unused scene loaded",
          kBillion),
    LIMIT(handover_history_seconds,
          "Seconds of a scene's last commits that its next owner can give to watches", 3600),
    LIMIT(max_handover_history_bytes, "Bytes of those commits", kTwoGiB),
    LIMIT(database_timeout_seconds, "Seconds of silence after which PostgreSQL counts as gone",
          3600),
    LIMIT(max_database_connections,
          "Connections to PostgreSQL, beside the two for the lease and the log", 1024),
    LIMIT(max_blob_cache_bytes, "Bytes in the folder that --blob-cache names", INT64_MAX),
    LIMIT(max_calls, "Open calls on the server", kBillion),
    LIMIT(max_client_calls, "Open calls of one client", kBillion),
    LIMIT(max_client_connections, "Connections to a scene under one access token", kBillion),
    LIMIT(max_client_views, "Open views of one client", kBillion),
    LIMIT(max_client_commit_rate, "Commits a second of one client", kBillion),
    LIMIT(max_client_upload_bytes, "Bytes that one client uploads in an hour", INT64_MAX),
};

#undef LIMIT

}  // namespace

uint64_t MemoryAllowed() {
  static const uint64_t kBytes = [] {
    uint64_t memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGE_SIZE);
    for (const char* path :
         {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (uint64_t allowed = 0; std::ifstream(path) >> allowed) memory = std::min(memory, allowed);
    }
    for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit allowed{}; getrlimit(resource, &allowed) == 0)
        memory = std::min<uint64_t>(memory, allowed.rlim_cur);
    }
    return memory;
  }();
  return kBytes;
}

std::span<const LimitInfo> AllLimits() { return kLimits; }

absl::Status CheckLimit(const Limits& limits, LimitField field, uint64_t amount,
                        std::string_view what) {
  if (amount <= limits.*field) return absl::OkStatus();
  const LimitInfo* info = std::ranges::find(kLimits, field, &LimitInfo::field);
  return wire::Error(
      v1::REASON_LIMIT_EXCEEDED,
      fmt::format("{} {} is over the limit {} of {}", amount, what, info->name, limits.*field));
}

Limits HighestLimits() {
  Limits highest;
  for (const LimitInfo& limit : kLimits) highest.*limit.field = limit.ceiling;
  return highest;
}

}  // namespace scenecast
