// The handlers that are about the server itself.
#pragma once

#include "scenecast/v1/service.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status GetServerInfo(Context& context, const v1::GetServerInfoRequest& request);
absl::Status GetStats(Context& context, const v1::GetStatsRequest& request);
absl::Status Echo(Context& context, v1::EchoMessage& request);
absl::Status Backup(Context& context, v1::BackupRequest& request);

}  // namespace scenecast::api
