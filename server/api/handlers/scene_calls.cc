#include "server/api/handlers/scene_calls.h"

#include "server/api/handlers/commit_stream.h"
#include "server/api/handlers/presence_stream.h"
#include "server/api/resume_keys.h"
#include "server/history/watch.h"
#include "server/scene/queries/describe_model.h"
#include "server/scene/queries/read_scene.h"
#include "wire/protocol/fragments.h"

namespace scenecast::api {
namespace {

// One who may not read the whole scene learns nothing of its size or of its editors.
void Restrict(const Caller& caller, v1::SceneInfo& info) {
  if (caller.reads() && !caller.grant->reads_only_subtree) return;
  v1::SceneInfo brief;
  brief.set_name(info.name());
  *brief.mutable_position() = info.position();
  brief.set_clock(info.clock());
  info.Swap(&brief);
}

}  // namespace

absl::Status CreateScene(Context& context, const v1::CreateSceneRequest& request) {
  const access::Grant& grant = *context.caller.grant;
  if (!request.copy_of().empty()) RETURN_IF_ERROR(grant.Require(request.copy_of()));
  if (request.has_moment()) RETURN_IF_ERROR(grant.RequireHistory());
  ASSIGN_OR_RETURN(v1::CreateSceneResponse response,
                   context.backend.scenes->Create(request, grant.Require(access::Role::kEditor),
                                                  context.routing));
  response.mutable_info()->set_server(context.backend.address_in_fleet());
  Restrict(context.caller, *response.mutable_info());
  return context.call.Reply(response);
}

absl::Status GetSceneInfo(Context& context, const v1::GetSceneInfoRequest& /*request*/) {
  v1::SceneInfo info = context.scene->Info();
  info.set_server(context.backend.address_in_fleet());
  Restrict(context.caller, info);
  return context.call.Reply(info);
}

absl::Status ListScenes(Context& context, const v1::ListScenesRequest& request) {
  ASSIGN_OR_RETURN(v1::ListScenesResponse page,
                   context.backend.scenes->List(request, context.caller.scope()));
  for (v1::SceneInfo& info : *page.mutable_scenes()) Restrict(context.caller, info);
  return context.call.Reply(page);
}

absl::Status DeleteScene(Context& context, const v1::DeleteSceneRequest& request) {
  const bool only_if_new =
      request.has_unchanged_since() && request.unchanged_since().revision() == 0;
  RETURN_IF_ERROR(
      context.caller.grant->Require(only_if_new ? access::Role::kEditor : access::Role::kAdmin));
  RETURN_IF_ERROR(context.backend.scenes->Delete(request, context.routing));
  return context.call.Reply(v1::DeleteSceneResponse());
}

absl::Status ReadScene(Context& context, const v1::ReadSceneRequest& request) {
  const access::Grant& grant = *context.caller.grant;
  if (request.live()) RETURN_IF_ERROR(grant.RequireWholeScene());
  const auto send = [&](const v1::ReadSceneResponse& piece) {
    return wire::WriteInFragments(piece, context.call.Sender());
  };
  return scene::ReadSnapshot(*context.scene, request, send, grant.readable());
}

absl::Status DescribeModel(Context& context, const v1::DescribeModelRequest& request) {
  RETURN_IF_ERROR(context.caller.CheckReadable("node", request.node(), *context.scene));
  return context.call.Reply(scene::DescribeModel(*context.scene, request));
}

absl::Status Watch(Context& context, const v1::WatchRequest& request) {
  Call& call = context.call;
  const access::Grant& grant = *context.caller.grant;
  const access::LinkTokens& signer = context.backend.authenticator->links();
  scene::Watcher watcher{
      [&](const v1::WatchEvent& event) { return wire::WriteInFragments(event, call.Sender()); },
      [&] { return call.cancelled(); }, grant.readable()};
  if (!grant.history) {
    watcher.may_replay = HasResumeKey(signer, grant, request);
    watcher.resume_key = [&](const scene::Position& since) {
      return ResumeKeyOf(signer, grant, request.scene(), since);
    };
  }
  return scene::RunWatch(context.scene->history(), request, watcher);
}

absl::Status CreateCheckpoint(Context& context, const v1::CreateCheckpointRequest& request) {
  return context.call.Reply(context.scene->checkpoints().Create(request.name(), request.live()));
}

absl::Status ListCheckpoints(Context& context, const v1::ListCheckpointsRequest& /*request*/) {
  v1::ListCheckpointsResponse response;
  for (const auto& entry : context.scene->checkpoints().All())
    *response.add_checkpoints() = entry.second->info;
  return context.call.Reply(response);
}

absl::Status DeleteCheckpoint(Context& context, const v1::DeleteCheckpointRequest& request) {
  RETURN_IF_ERROR(context.scene->checkpoints().Delete(request.name()));
  return context.call.Reply(v1::DeleteCheckpointResponse());
}

absl::Status Connect(Context& context, const v1::ConnectRequest& request) {
  const access::Grant& grant = *context.caller.grant;
  return context.call.Reply(context.scene->Connect(request, grant.name, grant.limits));
}

absl::Status KeepAlive(Context& context, const v1::KeepAliveRequest& request) {
  RETURN_IF_ERROR(context.scene->connections().KeepAlive(request.token()));
  return context.call.Reply(v1::KeepAliveResponse());
}

absl::Status Disconnect(Context& context, const v1::DisconnectRequest& request) {
  context.scene->Disconnect(request.token());
  return context.call.Reply(v1::DisconnectResponse());
}

absl::Status GetRoster(Context& context, const v1::GetRosterRequest& /*request*/) {
  v1::Roster roster;
  context.scene->connections().AwaitRoster(0, {}, roster);
  return context.call.Reply(roster);
}

absl::Status Attend(Context& context, v1::AttendRequest& request) {
  return RunPresenceStream(*context.scene, std::move(request),
                           context.call.AsPipe<v1::AttendRequest, v1::Roster>());
}

absl::Status Commit(Context& context, const v1::CommitRequest& request) {
  return context.call.Reply(
      context.scene->Commit(request, context.caller.GuardFor(*context.scene)));
}

absl::Status CommitStream(Context& context, v1::CommitRequest& request) {
  return RunCommitStream(*context.scene, context.caller.GuardFor(*context.scene),
                         std::move(request), context.call);
}

}  // namespace scenecast::api
