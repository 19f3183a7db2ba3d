#include "server/rpc/service.h"

#include <spdlog/spdlog.h>

#include "scenecast/v1/service.grpc.pb.h"
#include "server/rpc/backend.h"
#include "server/rpc/commit_stream.h"
#include "server/scene/field_rules.h"
#include "server/scene/snapshot.h"
#include "server/stream/still.h"
#include "wire/errors.h"

namespace scenecast::rpc {
namespace {

using Context = grpc::ServerContext;
using SceneRef = std::shared_ptr<scene::Scene>;

// Runs a handler's body, and turns its status into gRPC's, with our trailers.
template <typename Body>
grpc::Status Reply(Context* context, const Body& body) {
  const absl::Status status = body();
  if (status.ok()) return grpc::Status::OK;
  spdlog::debug("{}: {}", context->peer(),
                status.ToString(absl::StatusToStringMode::kWithNoExtraData));
  v1::Error error = wire::ToError(status);
  // Text that is not ASCII triples on the wire, and all the trailers share 8 KiB.
  const std::string message = wire::Shortened(error.message(), 1500);
  if (error.reason() != v1::REASON_UNSPECIFIED) {
    error.clear_message();
    context->AddTrailingMetadata(wire::kReasonTrailer, wire::ReasonName(status));
    context->AddTrailingMetadata(wire::kErrorTrailer, error.SerializeAsString());
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

absl::Status CheckRouting(const Context& context, const std::string& scene) {
  const auto header = context.client_metadata().find(wire::kSceneHeader);
  if (header == context.client_metadata().end() || header->second == scene) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_INVALID_NAME, "scene",
      fmt::format("is {}, but the metadata {} says {}", wire::Quoted(scene), wire::kSceneHeader,
                  wire::Quoted({header->second.data(), header->second.size()})));
}

absl::Status MustStartWith(const char* field) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                          "must be the stream's first message, and come once");
}

class Service final : public v1::Scenecast::Service {
 public:
  explicit Service(Backend& backend) : backend_(backend) {}

  grpc::Status GetServerInfo(Context*, const v1::GetServerInfoRequest*,
                             v1::ServerInfo* info) override {
    *info = backend_.Info();
    return grpc::Status::OK;
  }

  grpc::Status GetStats(Context*, const v1::GetStatsRequest*, v1::Stats* stats) override {
    *stats = backend_.Stats();
    return grpc::Status::OK;
  }

  grpc::Status CreateScene(Context* context, const v1::CreateSceneRequest* request,
                           v1::CreateSceneResponse* response) override {
    return Reply(context, [&] {
      RETURN_IF_ERROR(CheckRouting(*context, request->scene()));
      return Store(backend_.scenes.Create(*request), *response);
    });
  }

  grpc::Status GetSceneInfo(Context* context, const v1::GetSceneInfoRequest* request,
                            v1::SceneInfo* info) override {
    return InScene(context, *request, [&](const SceneRef& scene) {
      *info = scene->Info();
      return absl::OkStatus();
    });
  }

  grpc::Status ListScenes(Context*, const v1::ListScenesRequest* request,
                          v1::ListScenesResponse* response) override {
    *response = backend_.scenes.List(*request);
    return grpc::Status::OK;
  }

  grpc::Status DeleteScene(Context* context, const v1::DeleteSceneRequest* request,
                           v1::DeleteSceneResponse*) override {
    return InScene(context, *request,
                   [&](const SceneRef&) { return backend_.scenes.Delete(*request); });
  }

  grpc::Status ReadScene(Context* context, const v1::ReadSceneRequest* request,
                         grpc::ServerWriter<v1::ReadSceneResponse>* writer) override {
    return InScene(context, *request, [&](const SceneRef& scene) {
      return scene::ReadSnapshot(*scene, request->filter(),
                                 [&](const auto& piece) { return writer->Write(piece); });
    });
  }

  grpc::Status Connect(Context* context, const v1::ConnectRequest* request,
                       v1::ConnectResponse* response) override {
    return InScene(context, *request, [&](const SceneRef& scene) {
      response->set_idle_seconds(backend_.limits.connection_idle_seconds);
      return Store(scene->connections().Open(request->author()), *response->mutable_token());
    });
  }

  grpc::Status Disconnect(Context* context, const v1::DisconnectRequest* request,
                          v1::DisconnectResponse*) override {
    return InScene(context, *request, [&](const SceneRef& scene) {
      scene->connections().Close(request->token());
      return absl::OkStatus();
    });
  }

  grpc::Status Commit(Context* context, const v1::CommitRequest* request,
                      v1::CommitResponse* response) override {
    return InScene(context, *request, [&](const SceneRef& scene) {
      if (request->more()) {
        return wire::FieldError(v1::REASON_INVALID_VALUE, "more",
                                "is set; only CommitStream can continue a commit");
      }
      return Store(scene->Commit(*request), *response);
    });
  }

  grpc::Status CommitStream(
      Context* context,
      grpc::ServerReaderWriter<v1::CommitResult, v1::CommitRequest>* stream) override {
    v1::CommitRequest message;
    if (!stream->Read(&message)) return grpc::Status::OK;
    return InScene(context, message, [&](const SceneRef& scene) {
      CommitPipeline pipeline(scene);
      do {
        ASSIGN_OR_RETURN(const auto result, pipeline.Take(std::exchange(message, {})));
        if (result && !stream->Write(*result)) break;
      } while (stream->Read(&message));
      return pipeline.Finish();
    });
  }

  grpc::Status FindMissingAssets(Context* context, const v1::FindMissingAssetsRequest* request,
                                 v1::FindMissingAssetsResponse* response) override {
    return InScene(context, *request, [&](const SceneRef&) {
      for (const std::string& digest : request->sha256()) {
        RETURN_IF_ERROR(store::CheckDigest("sha256", digest));
        if (backend_.blobs.Find(digest) == nullptr) response->add_sha256(digest);
      }
      return absl::OkStatus();
    });
  }

  grpc::Status UploadAsset(Context* context, grpc::ServerReader<v1::UploadAssetRequest>* reader,
                           v1::UploadAssetResponse* response) override {
    v1::UploadAssetRequest message;
    if (!reader->Read(&message) || !message.has_header())
      return Reply(context, [] { return MustStartWith("header"); });
    const v1::UploadHeader header = message.header();
    return InScene(context, header, [&](const SceneRef&) {
      ASSIGN_OR_RETURN(store::Upload upload, backend_.blobs.Begin(header.sha256(), header.size()));
      while (reader->Read(&message)) {
        RETURN_IF_ERROR(message.has_header() ? MustStartWith("header")
                                             : upload.Append(message.data()));
      }
      response->set_retention_seconds(backend_.limits.asset_retention_seconds);
      return backend_.blobs.Finish(std::move(upload));
    });
  }

  grpc::Status Render(Context* context, const v1::RenderRequest* request,
                      grpc::ServerWriter<v1::RenderResponse>* writer) override {
    // Giving up a little early lets our reason reach the client before its own deadline does.
    const auto giving_up = [context] {
      return context->IsCancelled() ||
             std::chrono::system_clock::now() + std::chrono::milliseconds(50) > context->deadline();
    };
    return InScene(context, *request, [&](const SceneRef& scene) {
      return stream::RenderStill(
          scene, *request, *backend_.render_thread, backend_.still_memory,
          {[&](const auto& piece) { return writer->Write(piece); }, giving_up});
    });
  }

  grpc::Status View(Context* context,
                    grpc::ServerReaderWriter<v1::ViewEvent, v1::ViewRequest>* stream) override {
    v1::ViewRequest message;
    if (!stream->Read(&message) || !message.has_open())
      return Reply(context, [] { return MustStartWith("open"); });
    const v1::OpenView open = message.open();
    return InScene(context, open, [&](const SceneRef& scene) {
      ASSIGN_OR_RETURN(const auto view,
                       stream::View::Open(scene, open, backend_.views,
                                          {[&](const auto& event) { return stream->Write(event); },
                                           [&] { context->TryCancel(); }}));
      while (stream->Read(&message)) {
        if (message.has_open()) return MustStartWith("open");
        RETURN_IF_ERROR(scene::CheckNoUnknownFields(message));
        if (message.has_update()) view->Update(message.update());
        if (message.has_acknowledge()) view->Acknowledge(message.acknowledge());
      }
      return view->status();
    });
  }

  grpc::Status CountParticles(Context* context, const v1::CountParticlesRequest* request,
                              v1::ParticleCounts* counts) override {
    return InScene(context, *request, [&](const SceneRef& scene) {
      *counts = scene->CountParticles();
      return absl::OkStatus();
    });
  }

  grpc::Status WatchParticles(
      Context* context,
      grpc::ServerReaderWriter<v1::ParticleEvents, v1::WatchParticlesRequest>* stream) override {
    v1::WatchParticlesRequest message;
    if (!stream->Read(&message)) return grpc::Status::OK;
    return InScene(context, message, [&](const SceneRef& scene) {
      RETURN_IF_ERROR(scene::CheckFields(message));
      ASSIGN_OR_RETURN(const auto watch, scene->WatchParticles(message.filter()));
      while (stream->Write(watch->Take()) && stream->Read(&message)) {
        if (message.has_filter()) return MustStartWith("filter");
        // Nothing signals a cancelled call or a closed scene.
        while (!watch->Wait(Seconds(0.05)) && !context->IsCancelled())
          RETURN_IF_ERROR(scene->status());
      }
      return absl::OkStatus();
    });
  }

 private:
  template <typename T>
  static absl::Status Store(absl::StatusOr<T> result, T& destination) {
    ASSIGN_OR_RETURN(destination, std::move(result));
    return absl::OkStatus();
  }

  // Runs `body` with the scene that `request` names.
  template <typename Request, typename Body>
  grpc::Status InScene(Context* context, const Request& request, const Body& body) {
    return Reply(context, [&]() -> absl::Status {
      RETURN_IF_ERROR(CheckRouting(*context, request.scene()));
      ASSIGN_OR_RETURN(const SceneRef scene, backend_.scenes.Find(request.scene()));
      return body(scene);
    });
  }

  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewService(Backend& backend) {
  return std::make_unique<Service>(backend);
}

}  // namespace scenecast::rpc
