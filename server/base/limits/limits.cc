#include "server/base/limits/limits.h"

#include <algorithm>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include "wire/status/errors.h"

namespace scenecast {
namespace {

constexpr uint64_t kBillion = 1'000'000'000;
constexpr uint64_t kTwoGiB = (uint64_t{1} << 31) - 1;

#define LIMIT(name, ...) \
  { #name, &Limits::name, __VA_ARGS__ }

constexpr LimitInfo kLimits[] = {
    LIMIT(max_scenes, "Scenes on the server. In a fleet, those that this server has loaded",
          kBillion),
    LIMIT(max_views, "Open views on the server", kBillion),
    LIMIT(max_nodes, "Nodes in a scene", kBillion),
    LIMIT(max_hierarchy_depth,
          "Levels of nodes in a scene, and separately of one model's parts or one mesh's joints",
          4096),
    LIMIT(max_node_data_bytes, "Bytes of a node's tags and data", kTwoGiB),
    LIMIT(max_instances, "Instances in a scene, removed ones included", 5'000'000),
    LIMIT(max_parts,
          "Meshes, primitives of models, billboards and decals in a scene, once for each instance. "
          "Joints and morph targets count too, once for each primitive",
          5'000'000),
    LIMIT(max_triangles,
          "Triangles in a scene, once for each instance. A box has 12 and a sphere 3,968",
          100'000'000),
    LIMIT(max_geometry_bytes,
          "Bytes of a scene's distinct geometry on the GPU, at 48 for a vertex and 4 for an index",
          1'400'000'000),
    LIMIT(max_textured_materials,
          "Materials of a scene and its models that have textures or a shader. It cannot be raised",
          1000),
    LIMIT(max_textures,
          "Textures of all the materials of a scene and its models. It cannot be raised", 2500),
    LIMIT(max_trail_points,
          "Points of all the trails of a scene, at 60 for each second of a trail's length",
          1'000'000),
    LIMIT(max_timed_poses, "Timed poses that a node has yet to reach", 65536),
    LIMIT(max_emitters, "Emitters of a scene's nodes and spawned effects, without sub-emitters",
          65536),
    LIMIT(max_sub_emitters, "Emitters of the sub-effects that play at once in a scene", 65536),
    LIMIT(max_particles, "Particles that a scene has room for: the sum of its emitters' `max`",
          10'000'000),
    LIMIT(max_particle_textures, "Textures of a scene's particles. It cannot be raised", 32),
    LIMIT(max_particle_work,
          "Particle simulation in one commit, in units of one plain particle for one tick",
          INT64_MAX),
    LIMIT(max_particle_overdraw,
          "Times over that particles may cover a frame. Past it, they are thinned out", kBillion),
    LIMIT(max_particle_watches, "Watches of a scene's particles", 1024),
    LIMIT(max_waiting_events, "Events of particles, contacts or input that wait for one watch",
          1'000'000),
    LIMIT(max_colliders, "Colliders in a scene", 1'000'000),
    LIMIT(max_collider_triangles, "Triangles in a scene's mesh colliders", 100'000'000),
    LIMIT(max_bodies, "Dynamic bodies and characters in a scene", 20'000),
    LIMIT(max_contacts,
          "Pairs of a scene's colliders that are near one another. Bodies that would make more are "
          "held still",
          10'000'000),
    LIMIT(max_physics_work,
          "Colliders and joints, times the ticks that one commit steps, if there is a body",
          uint64_t{1} << 60),
    LIMIT(max_joints, "Joints between the bodies of a scene", 100'000),
    LIMIT(max_cloth_vertices, "Vertices of all the cloths of a scene", 1'000'000),
    LIMIT(max_cloth_work,
          "Vertices of cloth times the ticks that one commit steps. Each collider that is near a "
          "vertex counts as another",
          uint64_t{1} << 60),
    LIMIT(pick_history_seconds,
          "Seconds for which a frame still answers picks after the scene has changed", kBillion),
    LIMIT(max_pick_history_bytes, "Bytes of earlier states that a scene keeps for picks",
          uint64_t{1} << 60),
    LIMIT(max_directional_lights, "Directional lights in a scene", 8),
    LIMIT(max_local_lights, "Point and spot lights in a scene. One picture uses fewer", 65536),
    LIMIT(max_probes, "Reflection probes in a scene", 16),
    LIMIT(max_fog_volumes, "Fog volumes in a scene", 1024),
    LIMIT(max_silhouettes, "Ground shadows that are silhouettes in a scene, once for each instance",
          4096),
    LIMIT(max_stuck_decals, "Decals that stick to their parents in a scene", 4096),
    LIMIT(max_lighting_emitters,
          "Emitters that have `volume` or `light` in a scene, without sub-emitters", 1024),
    LIMIT(max_camera_textures, "Textures of a scene's materials that show a camera", 64),
    LIMIT(max_overlays, "Labels and overlays in a scene, or in a shot", 65536),
    LIMIT(max_sounds, "Sounds in a scene, whether or not they are playing", 65536),
    LIMIT(max_reverb_zones, "Reverb zones in a scene", 65536),
    LIMIT(max_buses, "Buses of a scene, of a camera or of a view", 1024),
    LIMIT(max_voices, "Sounds that one view hears at once. Past it, the quietest are left out",
          256),
    LIMIT(max_sound_seconds, "Seconds that one sound file may last", 7200),
    LIMIT(max_mix_seconds,
          "Seconds of sound that a view gets for one step of the clock. Of a longer step it gets "
          "the end",
          3600),
    LIMIT(max_shaders, "Different shaders and graphs in a scene's materials", 32),
    LIMIT(max_shader_bytes, "Bytes of one shader's text", 1 << 20),
    LIMIT(max_shader_milliseconds, "Milliseconds that one shader may take to compile", 600'000),
    LIMIT(max_graph_nodes,
          "Nodes, inputs, textures and gradients of a graph, or blocks of its file", 2048),
    LIMIT(max_graph_cost,
          "Operations that one graph compiles to, where a noise or a texture counts as several",
          16384),
    LIMIT(max_graph_file_bytes, "Bytes of one graph's file, with the images in it", 256 << 20),
    LIMIT(max_operations, "Operations and preconditions in a commit", kBillion),
    LIMIT(max_message_bytes, "Bytes in one message to the server, and so in one operation",
          kTwoGiB),
    LIMIT(max_commit_bytes, "Bytes in all the messages of a commit", kTwoGiB),
    LIMIT(max_transport_memory_bytes,
          "Bytes that gRPC has received and not yet handed to the server, and as many again for "
          "WebSockets. Past it, streams are ended. There is always room for twice "
          "`max_message_bytes`",
          INT64_MAX, "1/32 of the memory, and at least 256 MiB"),
    LIMIT(max_request_memory_bytes,
          "Bytes for the large requests that calls hold, at twice their size. A commit counts with "
          "all of its messages",
          INT64_MAX, "a quarter of the memory"),
    LIMIT(max_step_seconds, "Seconds that one commit may step", 1'000'000),
    LIMIT(max_connections, "Connection tokens of a scene", kBillion),
    LIMIT(connection_idle_seconds, "Seconds that an unused connection token lasts", kBillion),
    LIMIT(remembered_commits, "Answers to commits that a connection keeps for retries", kBillion),
    LIMIT(max_asset_bytes, "Bytes in one uploaded asset", kTwoGiB),
    LIMIT(max_model_parts, "Parts of one model, and primitives that it draws", 5'000'000),
    LIMIT(max_image_side, "Pixels along a side of a texture", 16384),
    LIMIT(max_solid_triangles,
          "Triangles of all the shapes of one solid, and separately of its result", 10'000'000),
    LIMIT(max_solid_depth, "Levels of solids inside one another. It cannot be raised", 24),
    LIMIT(max_conversions,
          "Files and solids that are being converted at once, of which a client has one", 1024),
    LIMIT(max_conversion_seconds, "Seconds that converting one file or solid may take", 86400),
    LIMIT(max_conversion_memory_bytes, "Bytes of memory for converting one file or solid",
          INT64_MAX, "a quarter of the memory, and at least 1 GiB"),
    LIMIT(max_asset_memory_bytes, "Bytes of uploaded and decoded assets on the server", INT64_MAX,
          "a quarter of the memory"),
    LIMIT(asset_retention_seconds,
          "Seconds that an unused asset is kept. One that a commit replaced may go sooner if "
          "memory is short",
          kBillion),
    LIMIT(max_still_side, "Pixels along a side of a still", 16384),
    LIMIT(max_still_memory_bytes, "Estimated bytes of the stills in progress on the server",
          INT64_MAX, "a quarter of the memory"),
    LIMIT(max_batch_stills, "Stills that one RenderMany call asks for, over all its scenes", 65536),
    LIMIT(max_rays, "Rays that one TraceRays call casts", 50'000'000),
    LIMIT(max_video_side, "Pixels along a side of a view", 8192),
    LIMIT(max_shot_materials, "Material patches in a still or a view", 64),
    LIMIT(max_part_rules, "Entries of `parts` in a still or a view", 1024),
    LIMIT(max_view_memory_bytes, "Estimated bytes of the open views' targets and encoders",
          INT64_MAX, "a quarter of the memory"),
    LIMIT(max_frame_seconds,
          "Seconds for one picture, after which the picture fails and its worker is replaced",
          kBillion),
    LIMIT(max_render_workers, "Render workers, which are the processes that draw", 1024,
          "one for each GiB of the memory, from 3 to 16"),
    LIMIT(max_worker_memory_bytes, "Measured bytes of all the render workers together", INT64_MAX,
          "three quarters of the memory"),
    LIMIT(target_frame_microseconds,
          "Microseconds that a moving view's frame may take before the view is drawn with less "
          "detail",
          kBillion),
    LIMIT(max_video_memory_bytes,
          "Bytes of one worker's textures, geometry and targets on the device. The worker unloads "
          "its other scenes before it refuses. It uses at most three quarters of the card's "
          "memory, if the driver reports that",
          uint64_t{1} << 50, "half of the memory"),
    LIMIT(max_lod_memory_bytes,
          "Bytes of one worker's levels of detail. Past it, meshes are drawn in full and nothing "
          "is refused",
          uint64_t{1} << 50, "a sixteenth of the memory"),
    LIMIT(upload_slice_milliseconds,
          "Milliseconds at a time that uploads to the GPU keep other frames waiting", 60'000),
    LIMIT(max_scene_memory_bytes, "Estimated bytes of all scenes and checkpoints", INT64_MAX,
          "a quarter of the memory"),
    LIMIT(max_watches, "Open watches on the server, of edits or of events", kBillion),
    LIMIT(retained_revisions, "Revisions of a scene that a watch can resume from", kBillion),
    LIMIT(undo_depth, "Commits that a client can undo", 10'000),
    LIMIT(history_seconds, "Seconds that a commit is kept for watches and undo", kBillion),
    LIMIT(max_history_bytes,
          "Bytes that a scene keeps for watches, and as many again for undo, replaced assets "
          "included. The oldest commits go first",
          INT64_MAX),
    LIMIT(max_history_memory_bytes, "Bytes that all scenes keep for watches and undo", INT64_MAX,
          "a sixteenth of the memory"),
    LIMIT(stored_history_seconds, "Seconds that a scene's stored history retains a revision",
          kBillion),
    LIMIT(max_stored_history_bytes,
          "Bytes of a scene's stored history, with the assets that only it needs. The oldest "
          "revisions go first",
          INT64_MAX),
    LIMIT(max_checkpoints, "Checkpoints of a scene", 4096),
    LIMIT(max_links, "Links to a scene that have not ended", 10'000),
    LIMIT(max_link_seconds, "Seconds that a link can be made to last", kBillion),
    LIMIT(max_lock_seconds, "Seconds that a node can be locked for at a time", 1'000'000),
    LIMIT(presence_grace_seconds, "Seconds that a client lasts after its presence stream breaks",
          kBillion),
    LIMIT(upload_resume_seconds, "Seconds that a broken upload is kept, so that it can resume",
          kBillion),
    LIMIT(volatile_save_seconds, "Seconds between saves of volatile commits and of moving bodies",
          kBillion),
    LIMIT(snapshot_after_bytes, "Bytes of a scene's log before a snapshot can replace it",
          INT64_MAX),
    LIMIT(drain_seconds, "Seconds that a stopping server gives the calls in progress", 3600),
    LIMIT(lease_milliseconds,
          "Milliseconds that a silent server of a fleet keeps its scenes. Give every server the "
          "same value",
          600'000),
    LIMIT(handover_seconds,
          "Seconds until a server of a fleet hands a scene over, once the proxy sends the scene's "
          "calls to another server",
          kBillion),
    LIMIT(unload_after_seconds, "Seconds that a server of a fleet keeps an unused scene loaded",
          kBillion),
    LIMIT(handover_history_seconds,
          "Seconds of a scene's stored commits that watches and undo get back after a restart or "
          "a handover",
          kBillion),
    LIMIT(max_handover_history_bytes,
          "Bytes of a scene's stored history that are read again for that", kTwoGiB),
    LIMIT(database_timeout_seconds, "Seconds of silence after which PostgreSQL counts as gone",
          3600),
    LIMIT(max_database_connections,
          "Connections to PostgreSQL, besides one for the lease and one for commits", 1024),
    LIMIT(max_blob_cache_bytes, "Bytes in the folder that --blob-cache names", INT64_MAX),
    LIMIT(max_calls, "Open calls on the server", kBillion,
          "4096, or fewer under a limit on threads or address space"),
    LIMIT(max_web_connections,
          "Connections from browsers. Past it, the oldest that has no call is closed", kBillion,
          "as the default above"),
    LIMIT(max_client_calls, "Open calls of one client", kBillion,
          "1024, or half of the default of `max_calls` if that is less"),
    LIMIT(max_client_connections, "Connection tokens for one scene under one access token",
          kBillion),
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

uint64_t CallsAllowed() {
  static const uint64_t kCalls = [] {
    // A call has up to three threads, and the render workers have theirs.
    constexpr uint64_t kThreadsOfACall = 4;
    constexpr uint64_t kAddressSpaceOfACall = 16 << 20;
    uint64_t calls = 4096;
    for (const char* path : {"/sys/fs/cgroup/pids.max", "/sys/fs/cgroup/pids/pids.max"}) {
      if (uint64_t threads = 0; std::ifstream(path) >> threads)
        calls = std::min(calls, threads / kThreadsOfACall);
    }
    for (const auto& [resource, each] :
         {std::pair(RLIMIT_NPROC, kThreadsOfACall), std::pair(RLIMIT_AS, kAddressSpaceOfACall)}) {
      if (rlimit allowed{}; getrlimit(resource, &allowed) == 0)
        calls = std::min<uint64_t>(calls, allowed.rlim_cur / each);
    }
    return std::max<uint64_t>(calls, 32);
  }();
  return kCalls;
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
