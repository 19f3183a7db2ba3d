#include "server/rpc/scene_calls.h"

#include "server/rpc/attendance.h"
#include "server/rpc/commit_stream.h"
#include "server/scene/describe_model.h"
#include "server/scene/sharing/watch.h"
#include "server/scene/snapshot.h"
#include "wire/fragments.h"

namespace scenecast::rpc {

absl::Status CreateScene(Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.First<v1::CreateSceneRequest>());
  const access::Grant& grant = *call.caller.grant;
  if (!request.copy_of().empty()) RETURN_IF_ERROR(grant.Require(request.copy_of()));
  return call.About(request.scene(), request, [&](const scene::Visitor& visitor) {
    ASSIGN_OR_RETURN(
        v1::CreateSceneResponse response,
        call.backend.scenes->Create(request, grant.Require(access::Role::kEditor), visitor));
    response.mutable_info()->set_server(call.backend.address_in_fleet());
    return call.Reply(response);
  });
}

absl::Status GetSceneInfo(Call& call) {
  return call.InScene<v1::GetSceneInfoRequest>([&](const SceneRef& scene, const auto& /*request*/) {
    v1::SceneInfo info = scene->Info();
    info.set_server(call.backend.address_in_fleet());
    return call.Reply(info);
  });
}

absl::Status ListScenes(Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.First<v1::ListScenesRequest>());
  return call.Reply(call.backend.scenes->List(request, call.caller.scope()));
}

absl::Status DeleteScene(Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.First<v1::DeleteSceneRequest>());
  const bool only_if_new =
      request.has_unchanged_since() && request.unchanged_since().revision() == 0;
  RETURN_IF_ERROR(
      call.caller.grant->Require(only_if_new ? access::Role::kEditor : access::Role::kAdmin));
  return call.About(request.scene(), request, [&](const scene::Visitor& visitor) {
    RETURN_IF_ERROR(call.backend.scenes->Delete(request, visitor));
    return call.Reply(v1::DeleteSceneResponse());
  });
}

absl::Status ReadScene(Call& call) {
  return call.InScene<v1::ReadSceneRequest>([&](const SceneRef& scene, const auto& request) {
    return scene::ReadSnapshot(*scene, request.filter(), [&](const v1::ReadSceneResponse& piece) {
      return wire::WriteInFragments(piece, call.Sender());
    });
  });
}

absl::Status DescribeModel(Call& call) {
  return call.InScene<v1::DescribeModelRequest>([&](const SceneRef& scene, const auto& request) {
    return call.Reply(scene::DescribeModel(*scene, request));
  });
}

absl::Status Watch(Call& call) {
  return call.InScene<v1::WatchRequest>([&](const SceneRef& scene, const auto& request) {
    MemoryBudget::Loan place(call.backend.watches, call.Ender());
    RETURN_IF_ERROR(place.Resize(1));
    return scene::RunWatch(
        *scene, request,
        {[&](const v1::WatchEvent& event) { return wire::WriteInFragments(event, call.Sender()); },
         [&] { return call.context.IsCancelled(); }});
  });
}

absl::Status CreateCheckpoint(Call& call) {
  return call.InScene<v1::CreateCheckpointRequest>([&](const SceneRef& scene, const auto& request) {
    return call.Reply(scene->CreateCheckpoint(request.name()));
  });
}

absl::Status ListCheckpoints(Call& call) {
  return call.InScene<v1::ListCheckpointsRequest>(
      [&](const SceneRef& scene, const auto& /*request*/) {
        v1::ListCheckpointsResponse response;
        for (const auto& entry : scene->checkpoints())
          *response.add_checkpoints() = entry.second->info;
        return call.Reply(response);
      });
}

absl::Status DeleteCheckpoint(Call& call) {
  return call.InScene<v1::DeleteCheckpointRequest>([&](const SceneRef& scene, const auto& request) {
    RETURN_IF_ERROR(scene->DeleteCheckpoint(request.name()));
    return call.Reply(v1::DeleteCheckpointResponse());
  });
}

absl::Status Connect(Call& call) {
  return call.InScene<v1::ConnectRequest>([&](const SceneRef& scene, const auto& request) {
    return call.Reply(scene->Connect(request, call.caller.grant->name, call.caller.grant->limits));
  });
}

absl::Status Disconnect(Call& call) {
  return call.InScene<v1::DisconnectRequest>([&](const SceneRef& scene, const auto& request) {
    scene->Disconnect(request.token());
    return call.Reply(v1::DisconnectResponse());
  });
}

absl::Status GetRoster(Call& call) {
  return call.InScene<v1::GetRosterRequest>([&](const SceneRef& scene, const auto& /*request*/) {
    v1::Roster roster;
    scene->connections().AwaitRoster(0, {}, roster);
    return call.Reply(roster);
  });
}

absl::Status Attend(Call& call) {
  const auto attend = [&](const SceneRef& scene, v1::AttendRequest& first) {
    return RunAttendance(*scene, std::move(first), call.AsPipe<v1::AttendRequest, v1::Roster>());
  };
  return call.InScene<v1::AttendRequest>(attend, Pace::kOpening);
}

absl::Status Commit(Call& call) {
  return call.InScene<v1::CommitRequest>([&](const SceneRef& scene, const auto& request) {
    return call.Reply(scene->Commit(request, call.caller.GuardFor(*scene)));
  });
}

absl::Status CommitStream(Call& call) {
  const auto commit = [&](const SceneRef& scene, v1::CommitRequest& first) {
    return RunCommitStream(*scene, call.caller.GuardFor(*scene), std::move(first),
                           call.AsPipe<v1::CommitRequest, v1::CommitResult>());
  };
  return call.InScene<v1::CommitRequest>(commit, Pace::kFree);
}

}  // namespace scenecast::rpc
