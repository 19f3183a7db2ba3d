#include "server/rpc/service.h"

#include "scenecast/v1/service.grpc.pb.h"
#include "server/rpc/asset_calls.h"
#include "server/rpc/attendance.h"
#include "server/rpc/backend.h"
#include "server/rpc/commit_stream.h"
#include "server/rpc/handler.h"
#include "server/scene/describe_model.h"
#include "server/scene/field_rules.h"
#include "server/scene/physics/collider_queries.h"
#include "server/scene/sharing/watch.h"
#include "server/scene/snapshot.h"
#include "server/stream/still.h"
#include "server/stream/surface_queries.h"

namespace scenecast::rpc {
namespace {

using access::Role;
using Context = grpc::ServerContext;
using SceneRef = std::shared_ptr<scene::Scene>;
template <typename In, typename Out>
using Duplex = grpc::ServerReaderWriter<Out, In>;

class Service final : public v1::Scenecast::Service, Handler {
 public:
  explicit Service(Backend& backend) : Handler(backend) {}

  grpc::Status GetServerInfo(Context* context, const v1::GetServerInfoRequest*,
                             v1::ServerInfo* info) override {
    return As(Role::kViewer, context, [&](const Caller&) { return Store(backend_.Info(), *info); });
  }

  grpc::Status GetStats(Context* context, const v1::GetStatsRequest*, v1::Stats* stats) override {
    return As(Role::kAdmin, context,
              [&](const Caller&) { return Store(backend_.Stats(), *stats); });
  }

  grpc::Status Echo(Context* context, Duplex<v1::EchoMessage, v1::EchoMessage>* stream) override {
    const auto echo = [&](const Caller&) {
      for (v1::EchoMessage message; stream->Read(&message) && stream->Write(message);) {
      }
      return absl::OkStatus();
    };
    return As(Role::kViewer, context, echo, Span::kOpenEnded);
  }

  grpc::Status CreateScene(Context* context, const v1::CreateSceneRequest* request,
                           v1::CreateSceneResponse* response) override {
    return As(Role::kViewer, context, [&](const Caller& caller) {
      if (!request->copy_of().empty()) RETURN_IF_ERROR(caller.grant->Require(request->copy_of()));
      Passage passage{*request, Answering(response)};
      return About(*context, caller, request->scene(), passage, [&](const scene::Visitor& visitor) {
        RETURN_IF_ERROR(
            Store(backend_.scenes->Create(*request, caller.grant->Require(Role::kEditor), visitor),
                  *response));
        response->mutable_info()->set_server(backend_.address_in_fleet());
        return absl::OkStatus();
      });
    });
  }

  grpc::Status GetSceneInfo(Context* context, const v1::GetSceneInfoRequest* request,
                            v1::SceneInfo* info) override {
    return InScene(Role::kViewer, context, *request, info,
                   [&](const Caller&, const SceneRef& scene) {
                     *info = scene->Info();
                     info->set_server(backend_.address_in_fleet());
                     return absl::OkStatus();
                   });
  }

  grpc::Status ListScenes(Context* context, const v1::ListScenesRequest* request,
                          v1::ListScenesResponse* response) override {
    return As(Role::kViewer, context, [&](const Caller& caller) {
      return Store(backend_.scenes->List(*request, caller.scope()), *response);
    });
  }

  grpc::Status DeleteScene(Context* context, const v1::DeleteSceneRequest* request,
                           v1::DeleteSceneResponse* response) override {
    const bool only_if_new =
        request->has_unchanged_since() && request->unchanged_since().revision() == 0;
    return As(only_if_new ? Role::kEditor : Role::kAdmin, context, [&](const Caller& caller) {
      Passage passage{*request, Answering(response)};
      return About(*context, caller, request->scene(), passage, [&](const scene::Visitor& visitor) {
        return backend_.scenes->Delete(*request, visitor);
      });
    });
  }

  grpc::Status ReadScene(Context* context, const v1::ReadSceneRequest* request,
                         grpc::ServerWriter<v1::ReadSceneResponse>* writer) override {
    return InScene(Role::kViewer, context, *request, writer,
                   [&](const Caller&, const SceneRef& scene) {
                     return scene::ReadSnapshot(*scene, request->filter(), Sender(writer));
                   });
  }

  grpc::Status DescribeModel(Context* context, const v1::DescribeModelRequest* request,
                             v1::ModelInfo* info) override {
    return InScene(Role::kViewer, context, *request, info,
                   [&](const Caller&, const SceneRef& scene) {
                     return Store(scene::DescribeModel(*scene, *request), *info);
                   });
  }

  grpc::Status Watch(Context* context, const v1::WatchRequest* request,
                     grpc::ServerWriter<v1::WatchEvent>* writer) override {
    const auto watch = [&](const Caller&, const SceneRef& scene) {
      ASSIGN_OR_RETURN(const MemoryBudget::Lease place, backend_.watches.Reserve(1));
      return scene::RunWatch(*scene, *request,
                             {Sender(writer), [&] { return context->IsCancelled(); }});
    };
    return InScene(Role::kViewer, context, *request, writer, watch, Span::kOpenEnded);
  }

  grpc::Status CreateCheckpoint(Context* context, const v1::CreateCheckpointRequest* request,
                                v1::Checkpoint* checkpoint) override {
    return InScene(Role::kEditor, context, *request, checkpoint,
                   [&](const Caller&, const SceneRef& scene) {
                     return Store(scene->CreateCheckpoint(request->name()), *checkpoint);
                   });
  }

  grpc::Status ListCheckpoints(Context* context, const v1::ListCheckpointsRequest* request,
                               v1::ListCheckpointsResponse* response) override {
    return InScene(Role::kViewer, context, *request, response,
                   [&](const Caller&, const SceneRef& scene) {
                     for (const auto& entry : scene->checkpoints())
                       *response->add_checkpoints() = entry.second->info;
                     return absl::OkStatus();
                   });
  }

  grpc::Status DeleteCheckpoint(Context* context, const v1::DeleteCheckpointRequest* request,
                                v1::DeleteCheckpointResponse* response) override {
    return InScene(Role::kAdmin, context, *request, response,
                   [&](const Caller&, const SceneRef& scene) {
                     return scene->DeleteCheckpoint(request->name());
                   });
  }

  grpc::Status Connect(Context* context, const v1::ConnectRequest* request,
                       v1::ConnectResponse* response) override {
    return InScene(Role::kViewer, context, *request, response,
                   [&](const Caller& caller, const SceneRef& scene) {
                     return Store(
                         scene->Connect(*request, caller.grant->name, caller.grant->limits),
                         *response);
                   });
  }

  grpc::Status Disconnect(Context* context, const v1::DisconnectRequest* request,
                          v1::DisconnectResponse* response) override {
    return InScene(Role::kViewer, context, *request, response,
                   [&](const Caller&, const SceneRef& scene) {
                     scene->Disconnect(request->token());
                     return absl::OkStatus();
                   });
  }

  grpc::Status GetRoster(Context* context, const v1::GetRosterRequest* request,
                         v1::Roster* roster) override {
    return InScene(Role::kViewer, context, *request, roster,
                   [&](const Caller&, const SceneRef& scene) {
                     scene->connections().AwaitRoster(0, {}, *roster);
                     return absl::OkStatus();
                   });
  }

  grpc::Status Attend(Context* context, Duplex<v1::AttendRequest, v1::Roster>* stream) override {
    return InStream(Role::kViewer, context, stream, Pace::kOpening,
                    [&](const Caller&, const SceneRef& scene, v1::AttendRequest& first) {
                      return RunAttendance(*scene, std::move(first), PipeOf(context, stream));
                    });
  }

  grpc::Status Commit(Context* context, const v1::CommitRequest* request,
                      v1::CommitResponse* response) override {
    return InScene(Role::kContributor, context, *request, response,
                   [&](const Caller& caller, const SceneRef& scene) {
                     return Store(scene->Commit(*request, caller.GuardFor(*scene)), *response);
                   });
  }

  grpc::Status CommitStream(Context* context,
                            Duplex<v1::CommitRequest, v1::CommitResult>* stream) override {
    return InStream(Role::kContributor, context, stream, Pace::kFree,
                    [&](const Caller& caller, const SceneRef& scene, v1::CommitRequest& first) {
                      return RunCommitStream(*scene, caller.GuardFor(*scene), std::move(first),
                                             PipeOf(context, stream));
                    });
  }

  grpc::Status FindMissingAssets(Context* context, const v1::FindMissingAssetsRequest* request,
                                 v1::FindMissingAssetsResponse* response) override {
    return InScene(Role::kContributor, context, *request, response,
                   [&](const Caller& caller, const SceneRef& scene) {
                     return Store(rpc::FindMissingAssets(caller, *scene, *request), *response);
                   });
  }

  grpc::Status UploadAsset(Context* context, grpc::ServerReader<v1::UploadAssetRequest>* reader,
                           v1::UploadAssetResponse* response) override {
    // It could not finish once the scenes are closed, so a stopping server does not wait for it.
    const auto upload = [&](const Caller& caller) {
      v1::UploadAssetRequest first;
      if (!reader->Read(&first) || !first.has_header()) return MustStartWith("header");
      return WithScene(
          *context, caller, first.header().scene(),
          {first, Answering(response), Pace::kUpload, Reading<v1::UploadAssetRequest>(reader)},
          [&](const SceneRef& scene) {
            response->set_retention_seconds(backend_.limits.asset_retention_seconds);
            return rpc::UploadAsset(caller, *scene, first.header(),
                                    [&](auto& message) { return reader->Read(&message); });
          });
    };
    return As(Role::kContributor, context, upload, Span::kOpenEnded);
  }

  grpc::Status DownloadAsset(Context* context, const v1::DownloadAssetRequest* request,
                             grpc::ServerWriter<v1::DownloadAssetResponse>* writer) override {
    return InScene(Role::kEditor, context, *request, writer,
                   [&](const Caller& caller, const SceneRef& scene) {
                     return rpc::DownloadAsset(caller, *scene, request->sha256(), Sender(writer));
                   });
  }

  grpc::Status Render(Context* context, const v1::RenderRequest* request,
                      grpc::ServerWriter<v1::RenderResponse>* writer) override {
    // Giving up a little early lets our reason reach the client before its own deadline does.
    const auto giving_up = [context] {
      return context->IsCancelled() ||
             std::chrono::system_clock::now() + std::chrono::milliseconds(50) > context->deadline();
    };
    return InScene(request->has_commit() ? Role::kContributor : Role::kViewer, context, *request,
                   writer, [&](const Caller& caller, const SceneRef& scene) {
                     RETURN_IF_ERROR(caller.CheckAssets(request->shot(), *scene));
                     return stream::RenderStill(
                         scene, *request, *backend_.render_thread, backend_.still_memory,
                         {Sender(writer), giving_up, caller.GuardFor(*scene)});
                   });
  }

  grpc::Status View(Context* context, Duplex<v1::ViewRequest, v1::ViewEvent>* stream) override {
    const auto serve = [&](const Caller& caller) {
      v1::ViewRequest message;
      if (!stream->Read(&message) || !message.has_open()) return MustStartWith("open");
      return WithScene(
          *context, caller, message.open().scene(),
          {message, Answering(stream), Pace::kOpening, Reading<v1::ViewRequest>(stream)},
          [&](const SceneRef& scene) {
            return ServeView(context, caller, scene, message, stream);
          });
    };
    return As(Role::kViewer, context, serve, Span::kOpenEnded);
  }

  grpc::Status CountParticles(Context* context, const v1::CountParticlesRequest* request,
                              v1::ParticleCounts* counts) override {
    return InScene(Role::kViewer, context, *request, counts,
                   [&](const Caller&, const SceneRef& scene) {
                     return Store(scene->CountParticles(), *counts);
                   });
  }

  grpc::Status WatchParticles(
      Context* context, Duplex<v1::WatchParticlesRequest, v1::ParticleEvents>* stream) override {
    return ServeEvents(Role::kViewer, context, stream, &scene::Scene::WatchParticles);
  }

  grpc::Status WatchContacts(Context* context,
                             Duplex<v1::WatchContactsRequest, v1::ContactEvents>* stream) override {
    return ServeEvents(Role::kViewer, context, stream, &scene::Scene::WatchContacts);
  }

  grpc::Status WatchInput(Context* context,
                          Duplex<v1::WatchInputRequest, v1::InputEvents>* stream) override {
    return ServeEvents(Role::kEditor, context, stream,
                       [&](scene::Scene& scene, const v1::InputFilter& filter) {
                         return absl::StatusOr<std::shared_ptr<scene::InputHub::Queue>>(
                             scene.inputs().Watch(filter, backend_.limits.max_waiting_events));
                       });
  }

  grpc::Status CastRays(Context* context, const v1::CastRaysRequest* request,
                        v1::Hits* hits) override {
    return Query(context, *request, *hits, [&](const SceneRef& scene) {
      return request->target() == v1::RAY_TARGET_COLLIDERS
                 ? scene::CastAtColliders(*scene, *request)
                 : stream::CastAtSurfaces(scene, *request, *backend_.render_thread);
    });
  }

  grpc::Status FindOverlaps(Context* context, const v1::FindOverlapsRequest* request,
                            v1::Overlaps* overlaps) override {
    return Query(context, *request, *overlaps,
                 [&](const SceneRef& scene) { return scene::FindOverlaps(*scene, *request); });
  }

  grpc::Status GetBounds(Context* context, const v1::GetBoundsRequest* request,
                         v1::WorldBounds* bounds) override {
    return Query(context, *request, *bounds, [&](const SceneRef& scene) {
      return stream::GetBounds(scene, *request, *backend_.render_thread);
    });
  }

  grpc::Status GetPoses(Context* context, const v1::GetPosesRequest* request,
                        v1::NodePoses* poses) override {
    return Query(context, *request, *poses,
                 [&](const SceneRef& scene) { return scene->Poses(*request); });
  }

 private:
  absl::Status ServeView(Context* context, const Caller& caller, const SceneRef& scene,
                         v1::ViewRequest message, Duplex<v1::ViewRequest, v1::ViewEvent>* stream) {
    ASSIGN_OR_RETURN(const auto place, caller.quota->OpenView(caller.grant->limits));
    ASSIGN_OR_RETURN(
        const auto view,
        stream::View::Open(scene, message.open(), *backend_.views,
                           {Sender(stream), [&] { context->TryCancel(); },
                            [&](const v1::Shot& shot) { return caller.CheckAssets(shot, *scene); },
                            caller.grant->name, caller.grant->role >= Role::kEditor}));
    while (stream->Read(&message)) {
      if (message.has_open()) return MustStartWith("open");
      RETURN_IF_ERROR(scene::CheckNoUnknownFields(message));
      if (message.has_update()) view->Update(message.update());
      if (message.has_acknowledge()) view->Acknowledge(message.acknowledge());
      if (message.has_received()) view->Received(message.received());
      if (message.has_input()) view->TakeInput(message.input());
      if (message.has_pick()) view->Pick(message.pick());
    }
    return view->status();
  }

  template <typename Request, typename Response, typename Answer>
  grpc::Status Query(Context* context, const Request& request, Response& response,
                     const Answer& answer) {
    return InScene(Role::kViewer, context, request, &response,
                   [&](const Caller&, const SceneRef& scene) {
                     RETURN_IF_ERROR(scene::CheckFields(request));
                     return Store(answer(scene), response);
                   });
  }

  // `open` takes the scene and the filter, and gives an EventQueue.
  template <typename Request, typename Events, typename Open>
  grpc::Status ServeEvents(Role role, Context* context, Duplex<Request, Events>* stream,
                           const Open& open) {
    return InStream(
        role, context, stream, Pace::kLockstep,
        [&](const Caller&, const SceneRef& scene, Request& message) {
          RETURN_IF_ERROR(scene::CheckFields(message));
          ASSIGN_OR_RETURN(const MemoryBudget::Lease place, backend_.watches.Reserve(1));
          ASSIGN_OR_RETURN(const auto queue, std::invoke(open, *scene, message.filter()));
          while (stream->Write(queue->Take()) && stream->Read(&message)) {
            if (message.has_filter()) return MustStartWith("filter");
            // Nothing signals a cancelled call or a closed scene.
            while (!queue->Wait(Seconds(0.05)) && !context->IsCancelled())
              RETURN_IF_ERROR(scene->status());
          }
          return absl::OkStatus();
        });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> NewService(Backend& backend) {
  return std::make_unique<Service>(backend);
}

}  // namespace scenecast::rpc
