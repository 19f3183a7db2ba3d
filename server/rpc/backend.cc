#include "server/rpc/backend.h"

#include "scenecast/v1/operation.pb.h"
#include "server/limits/heap_bytes.h"
#include "server/render/shader_trial.h"
#include "server/rpc/credentials.h"
#include "server/scene/field_rules.h"
#include "server/scene/scene_registry.h"
#include "server/telemetry/log.h"

namespace scenecast::rpc {
namespace {

const char* NeedsOf(const std::string& encoder) {
  if (encoder == "nvenc")
    return "an NVIDIA card that has a video engine, with libnvidia-encode and libcuda; in a "
           "container those are the video and compute capabilities";
  if (encoder == "vaapi") return "access to /dev/dri, and the card's VA driver";
  return "a libavcodec that has x264, as Debian's does";
}

absl::Status CheckEncoders(const std::string& choice, const ipc::Ready& abilities) {
  const std::vector<std::string> h264(abilities.h264_encoders().begin(),
                                      abilities.h264_encoders().end());
  const std::string required = choice == "software" ? "x264" : choice;
  if (choice != "auto" && (h264.empty() || !h264.front().ends_with(required)))
    return absl::UnavailableError("the " + required +
                                  " encoder does not open on this machine. It needs " +
                                  NeedsOf(required));
  telemetry::Log(telemetry::Level::kInfo, "encoding H.264",
                 {{"encoder", h264.empty() ? "none: views get JPEG, PNG or raw" : h264.front()}});
  return absl::OkStatus();
}

uint64_t WholeMicroseconds(Seconds time) {
  return std::chrono::round<std::chrono::microseconds>(time).count();
}

absl::StatusOr<store::DataDirectory> OpenData(const ServerOptions& options) {
  if (options.data_dir.empty()) return store::DataDirectory();
  absl::StatusOr<store::DataDirectory> data = store::OpenDataDirectory(options.data_dir);
  if (data.ok() || !options.data_dir_is_default) return data;
  return absl::Status(data.status().code(),
                      std::string(data.status().message()) + ". " + kOtherStorage);
}

absl::Status OpenCatalog(const ServerOptions& options, Backend& backend) {
  const scene::Services services{
      backend.limits,
      backend.assets,
      SteadyNow,
      backend.shared != nullptr ? &backend.shared->scenes : backend.data.scenes.get(),
      &backend.scene_memory,
      &backend.history_memory,
      &backend.timings};
  if (backend.shared != nullptr) {
    ASSIGN_OR_RETURN(const auto credentials, PeerCredentials(options));
    auto fleet = std::make_unique<fleet::Fleet>(services, *backend.shared, credentials);
    backend.fleet = fleet.get();
    backend.scene_memory.ReclaimWith([&backend] { return backend.fleet->UnloadIdlest(); });
    backend.memory.ReclaimWith([&backend] {
      return backend.blobs.Shed() || backend.fleet->UnloadIdlest() ||
             scene::ForgetOldestReplacedAsset(*backend.fleet);
    });
    backend.scenes = std::move(fleet);
    return absl::OkStatus();
  }
  auto registry = std::make_unique<scene::SceneRegistry>(services);
  scene::SceneRegistry& scenes = *registry;
  backend.scenes = std::move(registry);
  backend.memory.ReclaimWith(
      [&] { return backend.blobs.Shed() || scene::ForgetOldestReplacedAsset(scenes); });
  return scenes.StartLoading();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> Backend::Start(const ServerOptions& options) {
  using telemetry::Level;
  using telemetry::Log;
  std::unique_ptr<access::TokenFile> tokens;
  if (!options.token_file.empty()) {
    tokens = std::make_unique<access::TokenFile>(options.token_file, options.limits);
    RETURN_IF_ERROR(tokens->Reload().status());
  }
  ASSIGN_OR_RETURN(store::DataDirectory data, OpenData(options));
  std::unique_ptr<store::SharedStore> shared;
  if (!options.store.empty()) {
    ASSIGN_OR_RETURN(shared,
                     store::SharedStore::Open(options.store, options.blob_cache, options.limits));
  }
  auto backend = std::make_unique<Backend>(options.limits, std::move(data), std::move(shared));
  backend->gate = std::make_unique<Gate>(options.limits, std::move(tokens));
  backend->assets.CheckShadersWith([device = options.device == "all" ? "auto" : options.device,
                                    &limits = backend->limits](std::string_view text) {
    return render::TryShader(text, device, limits);
  });
  RETURN_IF_ERROR(OpenCatalog(options, *backend));
  if (!options.data_dir.empty())
    Log(Level::kInfo, "storing",
        {{"data_dir", options.data_dir}, {"scenes", std::to_string(backend->scenes->size())}});

  const render::RendererSettings settings{options.device, options.frame_path, options.redraw,
                                          options.limits};
  ASSIGN_OR_RETURN(backend->pool, scheduler::RenderPool::Start(settings, options.encoder,
                                                               backend->blobs, backend->timings));
  for (const ipc::Ready::Device& device : backend->pool->devices())
    Log(Level::kInfo, device.gpu() ? "rendering on a GPU" : "rendering in software",
        {{"device", device.name()}});
  RETURN_IF_ERROR(CheckEncoders(options.encoder, backend->pool->abilities()));
  backend->views =
      std::make_unique<stream::ViewServices>(*backend->pool, backend->timings, backend->limits);
  return backend;
}

std::string Backend::address_in_fleet() const {
  return fleet == nullptr ? "" : fleet->membership().address();
}

v1::ServerInfo Backend::Info() const {
  v1::ServerInfo info;
  info.set_version(SCENECAST_VERSION);
  const ipc::Ready& abilities = pool->abilities();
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
  if (fleet != nullptr) info.add_features("fleet");
  for (const LimitInfo& limit : AllLimits())
    (*info.mutable_limits())[limit.name] = limits.*limit.field;
  return info;
}

std::vector<telemetry::Reading> Backend::Readings() const {
  const scheduler::PoolStats workers = pool->stats();
  const render::RendererStats& renderer = workers.renderer;
  constexpr bool kCounter = true;
  std::vector<telemetry::Reading> readings = {
      {"scenes", scenes->size()},
      {"assets", blobs.size()},
      {"asset_memory_bytes", memory.used()},
      {"scene_memory_bytes", scene_memory.used()},
      {"history_memory_bytes", history_memory.used()},
      {"still_memory_bytes", still_memory.used()},
      {"view_memory_bytes", views->memory.used()},
      {"worker_memory_bytes", workers.memory_bytes},
      {"heap_bytes", HeapBytes() + workers.heap_bytes},
      {"render_workers", workers.workers},
      {"open_calls", gate->open_calls()},
      {"open_views", views->open_views.used()},
      {"open_watches", watches.used()},
      {"refused_tokens", gate->refused_tokens(), kCounter},
      {"commits", timings.commit.CountUpTo(), kCounter},
      {"frames_sent", views->frames_sent, kCounter},
      {"frame_bytes_sent", views->bytes_sent, kCounter},
      {"frames_rendered", renderer.frames, kCounter},
      {"frames_drawn_in_part", renderer.partial_frames, kCounter},
      {"frames_reduced", renderer.reduced_frames, kCounter},
      {"frames_shared", views->frames_shared, kCounter},
      {"packets_shared", views->packets_shared, kCounter},
      {"shadow_maps_drawn", renderer.shadow_maps_drawn, kCounter},
      {"workers_lost", workers.workers_lost, kCounter},
      {"views_moved", workers.views_moved, kCounter},
      {"planning_cpu_microseconds", WholeMicroseconds(renderer.planning), kCounter},
      {"driver_cpu_microseconds", WholeMicroseconds(renderer.submitting), kCounter},
      {"readback_cpu_microseconds", WholeMicroseconds(renderer.reading), kCounter},
      {"readback_wait_microseconds", WholeMicroseconds(renderer.waiting), kCounter},
      {"revisions_skipped", views->revisions_skipped, kCounter},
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
  if (fleet != nullptr) std::ranges::copy(fleet->Readings(), std::back_inserter(readings));
  return readings;
}

v1::Stats Backend::Stats() const {
  v1::Stats stats;
  auto& values = *stats.mutable_values();
  for (const telemetry::Reading& reading : Readings()) values[reading.name] = reading.value;
  for (const auto& [stage, histogram] : timings.ByName()) {
    values[std::string(stage) + "_count"] = histogram->CountUpTo();
    values[std::string(stage) + "_microseconds"] = histogram->microseconds();
  }
  return stats;
}

void Backend::SweepAssets() {
  // Nothing holds the assets of a scene that did not open.
  blobs.Expire(/*files_too=*/scenes->holds_its_blobs());
  assets.Sweep();
}

absl::Status Backend::CheckHealth() {
  absl::Status status = data.scenes != nullptr ? data.scenes->CheckHealth() : absl::OkStatus();
  if (!status.ok() && scenes->holds_its_blobs()) blobs.DeleteReplaced();
  status.Update(pool->status());
  return status;
}

}  // namespace scenecast::rpc
