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

absl::StatusOr<encode::EncoderList> FindEncoders(const std::string& choice,
                                                 const render::DeviceInfo& device) {
  auto encoders = encode::EncoderList::Probe(choice, {device.render_node, device.cuda_device});
  const std::vector<std::string> h264 = encoders.NamesFor(v1::CODEC_H264);
  const std::string required = choice == "software" ? "x264" : choice;
  if (choice != "auto" && (h264.empty() || !h264.front().ends_with(required)))
    return absl::UnavailableError("the " + required +
                                  " encoder does not open on this machine. It needs " +
                                  NeedsOf(required));
  telemetry::Log(telemetry::Level::kInfo, "encoding H.264",
                 {{"encoder", h264.empty() ? "none: views get JPEG, PNG or raw" : h264.front()}});
  return encoders;
}

uint64_t WholeMicroseconds(Seconds time) {
  return std::chrono::round<std::chrono::microseconds>(time).count();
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
    backend.memory.ReclaimWith(
        [&backend] { return backend.blobs.Shed() || backend.fleet->UnloadIdlest(); });
    backend.scenes = std::move(fleet);
    return absl::OkStatus();
  }
  auto registry = std::make_unique<scene::SceneRegistry>(services);
  RETURN_IF_ERROR(registry->Load());
  backend.scenes = std::move(registry);
  return absl::OkStatus();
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
  store::DataDirectory data;
  if (!options.data_dir.empty()) {
    ASSIGN_OR_RETURN(data, store::OpenDataDirectory(options.data_dir));
  }
  std::unique_ptr<store::SharedStore> shared;
  if (!options.store.empty()) {
    ASSIGN_OR_RETURN(shared,
                     store::SharedStore::Open(options.store, options.blob_cache, options.limits));
  }
  auto backend = std::make_unique<Backend>(options.limits, std::move(data), std::move(shared));
  backend->gate = std::make_unique<Gate>(options.limits, std::move(tokens));
  RETURN_IF_ERROR(OpenCatalog(options, *backend));
  if (!options.data_dir.empty())
    Log(Level::kInfo, "storing",
        {{"data_dir", options.data_dir}, {"scenes", std::to_string(backend->scenes->size())}});

  const render::RendererSettings settings{options.device, options.frame_path, options.redraw,
                                          options.limits};
  ASSIGN_OR_RETURN(backend->render_thread,
                   stream::RenderThread::Start(std::bind_front(render::Renderer::Create, settings),
                                               backend->timings));
  backend->assets.CheckShadersWith(
      [device = options.device, &limits = backend->limits](std::string_view text) {
        return render::TryShader(text, device, limits);
      });
  const render::DeviceInfo& device = backend->render_thread->device();
  Log(Level::kInfo, device.gpu ? "rendering on a GPU" : "rendering in software",
      {{"device", device.name}});
  ASSIGN_OR_RETURN(encode::EncoderList encoders, FindEncoders(options.encoder, device));
  backend->views = std::make_unique<stream::ViewServices>(*backend->render_thread, backend->timings,
                                                          std::move(encoders));
  return backend;
}

std::string Backend::address_in_fleet() const {
  return fleet == nullptr ? "" : fleet->membership().address();
}

v1::ServerInfo Backend::Info() const {
  v1::ServerInfo info;
  info.set_version(SCENECAST_VERSION);
  info.set_device(render_thread->device().name);
  info.set_gpu(render_thread->device().gpu);
  for (const v1::Codec codec : views->encoders.codecs()) info.add_codecs(codec);
  for (const std::string& name : views->encoders.NamesFor(v1::CODEC_H264))
    info.add_h264_encoders(name);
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
  const render::RendererStats renderer = render_thread->stats();
  constexpr bool kCounter = true;
  std::vector<telemetry::Reading> readings = {
      {"scenes", scenes->size()},
      {"assets", blobs.size()},
      {"asset_memory_bytes", memory.used()},
      {"scene_memory_bytes", scene_memory.used()},
      {"history_memory_bytes", history_memory.used()},
      {"still_memory_bytes", still_memory.used()},
      {"heap_bytes", HeapBytes()},
      {"open_calls", gate->open_calls()},
      {"open_views", views->open_views},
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
      {"renderer_restarts", render_thread->restarts(), kCounter},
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

void Backend::Sweep() {
  scenes->Sweep();
  // Nothing holds the assets of a scene that did not open.
  blobs.Expire(/*files_too=*/scenes->holds_its_blobs());
  assets.Sweep();
  render_thread->Trim();
}

}  // namespace scenecast::rpc
