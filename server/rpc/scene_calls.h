// The handlers that make, read, edit and share scenes.
#pragma once

#include "server/rpc/call.h"

namespace scenecast::rpc {

absl::Status CreateScene(Call& call);
absl::Status GetSceneInfo(Call& call);
absl::Status ListScenes(Call& call);
absl::Status DeleteScene(Call& call);
absl::Status ReadScene(Call& call);
absl::Status DescribeModel(Call& call);
absl::Status Watch(Call& call);
absl::Status CreateCheckpoint(Call& call);
absl::Status ListCheckpoints(Call& call);
absl::Status DeleteCheckpoint(Call& call);
absl::Status Connect(Call& call);
absl::Status Disconnect(Call& call);
absl::Status GetRoster(Call& call);
absl::Status Attend(Call& call);
absl::Status Commit(Call& call);
absl::Status CommitStream(Call& call);

}  // namespace scenecast::rpc
