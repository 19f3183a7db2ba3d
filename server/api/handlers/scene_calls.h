// The handlers that make, read, edit and share scenes.
#pragma once

#include "scenecast/v1/service.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status CreateScene(Context& context, const v1::CreateSceneRequest& request);
absl::Status GetSceneInfo(Context& context, const v1::GetSceneInfoRequest& request);
absl::Status ListScenes(Context& context, const v1::ListScenesRequest& request);
absl::Status DeleteScene(Context& context, const v1::DeleteSceneRequest& request);
absl::Status ReadScene(Context& context, const v1::ReadSceneRequest& request);
absl::Status DescribeModel(Context& context, const v1::DescribeModelRequest& request);
absl::Status Watch(Context& context, const v1::WatchRequest& request);
absl::Status CreateCheckpoint(Context& context, const v1::CreateCheckpointRequest& request);
absl::Status ListCheckpoints(Context& context, const v1::ListCheckpointsRequest& request);
absl::Status DeleteCheckpoint(Context& context, const v1::DeleteCheckpointRequest& request);
absl::Status Connect(Context& context, const v1::ConnectRequest& request);
absl::Status KeepAlive(Context& context, const v1::KeepAliveRequest& request);
absl::Status Disconnect(Context& context, const v1::DisconnectRequest& request);
absl::Status GetRoster(Context& context, const v1::GetRosterRequest& request);
absl::Status Attend(Context& context, v1::AttendRequest& request);
absl::Status Commit(Context& context, const v1::CommitRequest& request);
absl::Status CommitStream(Context& context, v1::CommitRequest& request);

}  // namespace scenecast::api
