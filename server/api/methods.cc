#include "server/api/methods.h"

#include "scenecast/v1/service.pb.h"
#include "server/api/handlers/asset_calls.h"
#include "server/api/handlers/history_calls.h"
#include "server/api/handlers/link_calls.h"
#include "server/api/handlers/query_calls.h"
#include "server/api/handlers/render_calls.h"
#include "server/api/handlers/render_many.h"
#include "server/api/handlers/scene_calls.h"
#include "server/api/handlers/server_calls.h"

namespace scenecast::api {
namespace {

template <typename Request>
absl::StatusOr<std::string> SceneNameIn(const google::protobuf::Message& message) {
  [[maybe_unused]] const auto& request = static_cast<const Request&>(message);
  if constexpr (requires { request.header(); }) {
    if (!request.has_header()) return MustStartWith("header");
    return request.header().scene();
  } else if constexpr (requires { request.open(); }) {
    if (!request.has_open()) return MustStartWith("open");
    return request.open().scene();
  } else if constexpr (requires { request.scene(); }) {
    return request.scene();
  } else {
    return std::string();
  }
}

template <typename Request>
const v1::Moment* MomentIn(const google::protobuf::Message& message) {
  if constexpr (requires(Request request) { request.moment(); }) {
    const auto& request = static_cast<const Request&>(message);
    if (request.has_moment()) return &request.moment();
  }
  return nullptr;
}

Method ForSubtrees(Method method) {
  method.reach = Reach::kSubtree;
  return method;
}

template <typename Request>
Method Bind(const std::string& name, absl::Status (*handler)(Context&, Request&), Policy policy) {
  using Message = std::remove_const_t<Request>;
  const auto* pool = google::protobuf::DescriptorPool::generated_pool();
  return {*pool->FindMethodByName("scenecast.v1.Scenecast." + name),
          policy,
          Message::default_instance(),
          SceneNameIn<Message>,
          [handler](Context& context, google::protobuf::Message& first) {
            return handler(context, static_cast<Request&>(first));
          },
          policy.routing == Routing::kScene ? MomentIn<Message> : nullptr};
}

}  // namespace

const std::vector<Method>& AllMethods() {
  using enum access::Role;
  using enum Routing;
  using enum StreamShape;
  using enum Span;
  // CreateScene, DeleteScene and Render need a higher role for some requests, and check that.
  static const std::vector<Method> kMethods = {
      ForSubtrees(Bind("GetServerInfo", GetServerInfo, {kPixels, kLocal})),
      Bind("GetStats", GetStats, {kAdmin, kLocal}),
      ForSubtrees(Bind("Echo", Echo, {kViewer, kLocal, kFree, kOpenEnded})),
      Bind("Backup", Backup, {kAdmin, kLocal, kUpload, kOpenEnded}),
      ForSubtrees(Bind("CreateScene", CreateScene, {kViewer, kSceneName})),
      ForSubtrees(Bind("GetSceneInfo", GetSceneInfo, {kPixels, kScene})),
      ForSubtrees(Bind("ListScenes", ListScenes, {kViewer, kLocal})),
      Bind("DeleteScene", DeleteScene, {kViewer, kSceneName}),
      ForSubtrees(Bind("ReadScene", ReadScene, {kViewer, kScene})),
      ForSubtrees(Bind("DescribeModel", DescribeModel, {kViewer, kScene})),
      ForSubtrees(Bind("Watch", Watch, {kViewer, kScene, kSingle, kOpenEnded, Quota::kWatch})),
      ForSubtrees(Bind("ListRevisions", ListRevisions, {kViewer, kScene})),
      Bind("PurgeHistory", PurgeHistory, {kAdmin, kScene}),
      Bind("CreateCheckpoint", CreateCheckpoint, {kEditor, kScene}),
      Bind("ListCheckpoints", ListCheckpoints, {kViewer, kScene}),
      Bind("DeleteCheckpoint", DeleteCheckpoint, {kAdmin, kScene}),
      Bind("CreateLink", CreateLink, {kEditor, kScene}),
      Bind("ListLinks", ListLinks, {kEditor, kScene}),
      Bind("RevokeLink", RevokeLink, {kEditor, kScene}),
      ForSubtrees(Bind("Connect", Connect, {kViewer, kScene})),
      ForSubtrees(Bind("KeepAlive", KeepAlive, {kViewer, kScene})),
      ForSubtrees(Bind("Disconnect", Disconnect, {kViewer, kScene})),
      Bind("GetRoster", GetRoster, {kViewer, kScene}),
      Bind("Attend", Attend, {kViewer, kScene, kOpening, kOpenEnded}),
      ForSubtrees(Bind("Commit", Commit, {kContributor, kScene})),
      ForSubtrees(Bind("CommitStream", CommitStream, {kContributor, kScene, kFree, kOpenEnded})),
      ForSubtrees(Bind("FindMissingAssets", FindMissingAssets, {kContributor, kScene})),
      // It could not finish once the scenes are closed, so a stopping server does not wait for it.
      ForSubtrees(Bind("UploadAsset", UploadAsset, {kContributor, kScene, kUpload, kOpenEnded})),
      ForSubtrees(Bind("ListModelFiles", ListModelFiles, {kContributor, kScene})),
      Bind("DownloadAsset", DownloadAsset, {kEditor, kScene}),
      Bind("Render", Render, {kPixels, kScene}),
      // It routes each of its scenes by itself.
      Bind("RenderMany", RenderMany, {kPixels, kLocal}),
      Bind("View", View, {kPixels, kSceneOrFollower, kOpening, kOpenEnded, Quota::kView}),
      Bind("CountParticles", CountParticles, {kViewer, kScene}),
      Bind("WatchParticles", WatchParticles,
           {kViewer, kScene, kLockstep, kOpenEnded, Quota::kWatch}),
      Bind("WatchContacts", WatchContacts, {kViewer, kScene, kLockstep, kOpenEnded, Quota::kWatch}),
      Bind("WatchInput", WatchInput, {kEditor, kScene, kLockstep, kOpenEnded, Quota::kWatch}),
      Bind("CastRays", CastRays, {kViewer, kScene}),
      Bind("TraceRays", TraceRays, {kViewer, kScene}),
      Bind("FindOverlaps", FindOverlaps, {kViewer, kScene}),
      Bind("GetBounds", GetBounds, {kViewer, kScene}),
      ForSubtrees(Bind("GetPoses", GetPoses, {kViewer, kScene})),
  };
  return kMethods;
}

}  // namespace scenecast::api
