#include "server/rpc/service.h"

#include <deque>

#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/method_handler.h>

#include "server/rpc/asset_calls.h"
#include "server/rpc/grpc_call.h"
#include "server/rpc/query_calls.h"
#include "server/rpc/render_calls.h"
#include "server/rpc/scene_calls.h"

namespace scenecast::rpc {
namespace {

using access::Role;

absl::Status GetServerInfo(Call& call) {
  RETURN_IF_ERROR(call.First<v1::GetServerInfoRequest>().status());
  return call.Reply(call.backend.Info());
}

absl::Status GetStats(Call& call) {
  RETURN_IF_ERROR(call.First<v1::GetStatsRequest>().status());
  return call.Reply(call.backend.Stats());
}

absl::Status Echo(Call& call) {
  for (v1::EchoMessage message; call.Read(message) && call.Write(message);) {
  }
  return absl::OkStatus();
}

struct Method {
  const char* name;
  absl::Status (*handler)(Call&);
  // The least. A handler asks for more where that depends on the request.
  Role role;
  Span span = Span::kFinite;
};

constexpr Method kMethods[] = {
    {"GetServerInfo", GetServerInfo, Role::kViewer},
    {"GetStats", GetStats, Role::kAdmin},
    {"Echo", Echo, Role::kViewer, Span::kOpenEnded},
    {"CreateScene", CreateScene, Role::kViewer},
    {"GetSceneInfo", GetSceneInfo, Role::kViewer},
    {"ListScenes", ListScenes, Role::kViewer},
    {"DeleteScene", DeleteScene, Role::kViewer},
    {"ReadScene", ReadScene, Role::kViewer},
    {"DescribeModel", DescribeModel, Role::kViewer},
    {"Watch", Watch, Role::kViewer, Span::kOpenEnded},
    {"CreateCheckpoint", CreateCheckpoint, Role::kEditor},
    {"ListCheckpoints", ListCheckpoints, Role::kViewer},
    {"DeleteCheckpoint", DeleteCheckpoint, Role::kAdmin},
    {"Connect", Connect, Role::kViewer},
    {"Disconnect", Disconnect, Role::kViewer},
    {"GetRoster", GetRoster, Role::kViewer},
    {"Attend", Attend, Role::kViewer, Span::kOpenEnded},
    {"Commit", Commit, Role::kContributor},
    {"CommitStream", CommitStream, Role::kContributor, Span::kOpenEnded},
    {"FindMissingAssets", FindMissingAssets, Role::kContributor},
    // It could not finish once the scenes are closed, so a stopping server does not wait for it.
    {"UploadAsset", UploadAsset, Role::kContributor, Span::kOpenEnded},
    {"DownloadAsset", DownloadAsset, Role::kEditor},
    {"Render", Render, Role::kViewer},
    {"View", View, Role::kViewer, Span::kOpenEnded},
    {"CountParticles", CountParticles, Role::kViewer},
    {"WatchParticles", WatchParticles, Role::kViewer, Span::kOpenEnded},
    {"WatchContacts", WatchContacts, Role::kViewer, Span::kOpenEnded},
    {"WatchInput", WatchInput, Role::kEditor, Span::kOpenEnded},
    {"CastRays", CastRays, Role::kViewer},
    {"FindOverlaps", FindOverlaps, Role::kViewer},
    {"GetBounds", GetBounds, Role::kViewer},
    {"GetPoses", GetPoses, Role::kViewer},
};

class Service final : public grpc::Service {
 public:
  explicit Service(Backend& backend) : backend_(backend) {
    for (const Method& method : kMethods) {
      const auto serve = [&method](Service* self, grpc::ServerContext* context,
                                   Call::Stream* stream) {
        return Outcome(*context, self->Serve(method, *context, *stream));
      };
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.emplace_back(std::string("/scenecast.v1.Scenecast/") + method.name).c_str(),
          grpc::internal::RpcMethod::BIDI_STREAMING,
          new grpc::internal::BidiStreamingHandler<Service, grpc::ByteBuffer, grpc::ByteBuffer>(
              serve, this)));
    }
  }

 private:
  absl::Status Serve(const Method& method, grpc::ServerContext& context, Call::Stream& stream) {
    ASSIGN_OR_RETURN(const std::shared_ptr<const Caller> caller,
                     backend_.gate->Enter(context, method.span));
    RETURN_IF_ERROR(caller->grant->Require(method.role));
    const CallScope scope(caller->call);
    Call call(backend_, *caller, context, stream);
    const absl::Status status = method.handler(call);
    return call.malformed().ok() ? status : call.malformed();
  }

  Backend& backend_;
  std::deque<std::string> paths_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewService(Backend& backend) {
  return std::make_unique<Service>(backend);
}

}  // namespace scenecast::rpc
