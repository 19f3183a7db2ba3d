#include "server/api/server_reports.h"

#include "scenecast/v1/operation.pb.h"
#include "server/base/telemetry/heap_bytes.h"
#include "server/components/particles/effect_library.h"
#include "server/model/field_rules.h"

namespace scenecast::api {
namespace {

uint64_t WholeMicroseconds(Seconds time) {
  return std::chrono::round<std::chrono::microseconds>(time).count();
}

// Of those that the whole server shares, and that refuse calls once they are reached.
uint64_t FullestLimitPercent(const Backend& backend, uint64_t worker_bytes) {
  const Limits& limits = backend.limits;
  uint64_t fullest = 0;
  // A fleet unloads idle scenes to make room, so it may stay at their limits.
  const bool alone = backend.fleet == nullptr;
  for (const auto& [used, limit] : std::initializer_list<std::pair<uint64_t, uint64_t>>{
           {alone ? backend.scenes->size() : 0, limits.max_scenes},
           {alone ? backend.scene_memory.used() : 0, limits.max_scene_memory_bytes},
           {backend.views->open_views.used(), limits.max_views},
           {backend.views->memory.used(), limits.max_view_memory_bytes},
           {backend.watches.used(), limits.max_watches},
           {backend.authenticator->open_calls(), limits.max_calls},
           {worker_bytes, limits.max_worker_memory_bytes}})
    fullest = std::max(fullest, 100 * used / limit);
  return fullest;
}

}  // namespace

v1::ServerInfo InfoOf(const Backend& backend) {
  v1::ServerInfo info;
  info.set_version(SCENECAST_VERSION);
  info.set_web_address(backend.web_address);
  info.set_web_url(backend.web_url);
  const ipc::Ready& abilities = backend.pool->abilities();
  info.set_device(abilities.device().name());
  info.set_gpu(abilities.device().gpu());
  *info.mutable_codecs() = abilities.codecs();
  *info.mutable_h264_encoders() = abilities.h264_encoders();
  for (int i = 0; i < v1::Node::descriptor()->field_count(); ++i) {
    const auto* field = v1::Node::descriptor()->field(i);
    if (scene::RuleOf(field).component()) info.add_features("node." + field->name());
  }
  for (int i = 0; i < v1::Operation::descriptor()->field_count(); ++i) {
    info.add_features("operation." + v1::Operation::descriptor()->field(i)->name());
  }
  for (const auto& preset : scene::Presets()) info.add_features("effect." + preset.first);
  if (backend.fleet != nullptr) info.add_features("fleet");
  for (const LimitInfo& limit : AllLimits())
    (*info.mutable_limits())[limit.name] = backend.limits.*limit.field;
  return info;
}

std::vector<telemetry::Reading> ReadingsOf(const Backend& backend) {
  const scheduler::PoolStats workers = backend.pool->stats();
  const render::RendererStats& renderer = workers.renderer;
  constexpr bool kCounter = true;
  std::vector<telemetry::Reading> readings = {
      {"scenes", backend.scenes->size()},
      {"healthy", backend.healthy ? 1U : 0U},
      {"fullest_limit_percent", FullestLimitPercent(backend, workers.memory_bytes)},
      {"assets", backend.blobs.size()},
      {"asset_memory_bytes", backend.memory.used()},
      {"scene_memory_bytes", backend.scene_memory.used()},
      {"history_memory_bytes", backend.history_memory.used()},
      {"still_memory_bytes", backend.still_memory.used()},
      {"request_memory_bytes", backend.request_memory.used()},
      {"view_memory_bytes", backend.views->memory.used()},
      {"worker_memory_bytes", workers.memory_bytes},
      {"heap_bytes", HeapBytes() + workers.heap_bytes},
      {"render_workers", workers.workers},
      {"open_calls", backend.authenticator->open_calls()},
      {"open_web_connections", backend.web_connections},
      {"open_views", backend.views->open_views.used()},
      {"open_watches", backend.watches.used()},
      {"refused_tokens", backend.authenticator->refused_tokens(), kCounter},
      {"sweeps", backend.sweeps, kCounter},
      {"commits", backend.timings.commit.CountUpTo(), kCounter},
      {"frames_sent", backend.views->frames_sent, kCounter},
      {"frame_bytes_sent", backend.views->bytes_sent, kCounter},
      {"frames_rendered", renderer.frames, kCounter},
      {"frames_drawn_in_part", renderer.partial_frames, kCounter},
      {"frames_reduced", renderer.reduced_frames, kCounter},
      {"frames_shared", backend.views->frames_shared, kCounter},
      {"packets_shared", backend.views->packets_shared, kCounter},
      {"shadow_maps_drawn", renderer.shadow_maps_drawn, kCounter},
      {"shadow_images_drawn", renderer.shadow_images_drawn, kCounter},
      {"workers_lost", workers.workers_lost, kCounter},
      {"views_moved", workers.views_moved, kCounter},
      {"planning_cpu_microseconds", WholeMicroseconds(renderer.planning), kCounter},
      {"driver_cpu_microseconds", WholeMicroseconds(renderer.submitting), kCounter},
      {"readback_cpu_microseconds", WholeMicroseconds(renderer.reading), kCounter},
      {"readback_wait_microseconds", WholeMicroseconds(renderer.waiting), kCounter},
      {"revisions_skipped", backend.views->revisions_skipped, kCounter},
      {"nodes_synced", renderer.nodes_synced, kCounter},
      {"gpu_bytes_uploaded", renderer.uploaded_bytes, kCounter},
      {"upload_slices", renderer.upload_slices, kCounter},
      {"resident_scenes", renderer.resident_scenes},
      {"engine_objects", renderer.engine_objects},
      {"gpu_textures", renderer.textures},
      {"video_memory_bytes", renderer.video_memory_bytes},
      {"lod_memory_bytes", renderer.lod_memory_bytes},
      {"pending_lods", renderer.pending_lods},
      {"last_frame_draws", renderer.draws},
      {"last_frame_pieces", renderer.items_drawn},
  };
  if (backend.certificate_expiry)
    readings.push_back({"certificate_expiry_seconds", backend.certificate_expiry()});
  if (backend.last_backup != 0) readings.push_back({"last_backup_seconds", backend.last_backup});
  if (backend.fleet != nullptr)
    std::ranges::copy(backend.fleet->Readings(), std::back_inserter(readings));
  return readings;
}

v1::Stats StatsOf(const Backend& backend) {
  v1::Stats stats;
  auto& values = *stats.mutable_values();
  for (const telemetry::Reading& reading : ReadingsOf(backend))
    values[reading.name] = reading.value;
  for (const auto& [stage, histogram] : backend.timings.ByName()) {
    values[std::string(stage) + "_count"] = histogram->CountUpTo();
    values[std::string(stage) + "_microseconds"] = histogram->microseconds();
  }
  return stats;
}

}  // namespace scenecast::api
