#include "server/app/start_backend.h"

#include "server/access/grant_json.h"
#include "server/base/telemetry/log.h"
#include "server/render/shader_trial.h"
#include "server/scene/scene_registry.h"
#include "server/transport/grpc/credentials.h"
#include "wire/protocol/digest.h"

namespace scenecast::app {
namespace {

using api::Backend;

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

absl::StatusOr<api::Admission> AdmissionOf(const ServerOptions& options) {
  api::Admission admission;
  if (!options.token_file.empty()) {
    admission.tokens = std::make_unique<access::TokenFile>(options.token_file, options.limits);
    RETURN_IF_ERROR(admission.tokens->Reload().status());
  }
  if (!options.jwt.keys.empty()) {
    ASSIGN_OR_RETURN(admission.jwts, access::JwtVerifier::Start(options.jwt, options.limits));
  }
  std::string role = options.certificate_role;
  if (role.empty() && !options.tls.client_ca.empty() && !options.takes_tokens()) {
    role = "pixels";
    telemetry::Log(telemetry::Level::kWarning,
                   "a client certificate gives only the pixels role; for more, list it in --tokens "
                   "or set --tls-client-role");
  }
  if (role.empty()) return admission;
  ASSIGN_OR_RETURN(admission.any_certificate,
                   access::GrantOfRole("a certificate", role, options.limits));
  admission.any_certificate->by_certificate = true;
  return admission;
}

absl::StatusOr<store::DataDirectory> OpenData(const ServerOptions& options) {
  if (options.data_dir.empty()) return store::DataDirectory();
  absl::StatusOr<store::DataDirectory> data = store::OpenDataDirectory(options.data_dir);
  if (data.ok() || !options.data_dir_is_default) return data;
  return absl::Status(data.status().code(),
                      std::string(data.status().message()) + ". " + kOtherStorage);
}

// It lasts as long as the scenes do.
absl::StatusOr<std::string> LinkKeyOf(const Backend& backend) {
  if (backend.shared != nullptr)
    return wire::DigestOf("links " + backend.shared->database->secret());
  return backend.data.scenes != nullptr ? backend.data.link_key : wire::RandomHex(32);
}

absl::Status OpenCatalog(const ServerOptions& options, const transport::TlsSource* tls,
                         Backend& backend) {
  const scene::Services services{
      backend.limits,        backend.assets,          SteadyNow,        backend.scene_store(),
      &backend.scene_memory, &backend.history_memory, &backend.timings, !options.no_history};
  if (backend.shared != nullptr) {
    auto fleet =
        std::make_unique<fleet::Fleet>(services, *backend.shared, transport::PeerCredentials(tls));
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

absl::StatusOr<std::unique_ptr<Backend>> StartBackend(const ServerOptions& options,
                                                      const transport::TlsSource* tls) {
  using telemetry::Level;
  using telemetry::Log;
  ASSIGN_OR_RETURN(api::Admission admission, AdmissionOf(options));
  ASSIGN_OR_RETURN(store::DataDirectory data, OpenData(options));
  std::unique_ptr<store::SharedStore> shared;
  if (!options.store.empty()) {
    ASSIGN_OR_RETURN(shared,
                     store::SharedStore::Open(options.store, options.blob_cache, options.limits));
  }
  auto backend = std::make_unique<Backend>(options.limits, std::move(data), std::move(shared));
  if (tls != nullptr) backend->certificate_expiry = [tls] { return tls->expiry(); };
  admission.is_peer = [&fleet = backend->fleet](const std::string& header) {
    return fleet != nullptr && fleet->peers().IsPeer(header);
  };
  backend->authenticator = std::make_unique<api::Authenticator>(
      options.limits, std::move(admission), LinkKeyOf(*backend));
  backend->assets.CheckShadersWith([device = options.device == "all" ? "auto" : options.device,
                                    &limits = backend->limits](std::string_view text) {
    return render::TryShader(text, device, limits);
  });
  RETURN_IF_ERROR(OpenCatalog(options, tls, *backend));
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

}  // namespace scenecast::app
