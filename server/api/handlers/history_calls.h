// The handlers that list and purge a scene's history.
#pragma once

#include "scenecast/v1/history.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status ListRevisions(Context& context, const v1::ListRevisionsRequest& request);
absl::Status PurgeHistory(Context& context, const v1::PurgeHistoryRequest& request);

}  // namespace scenecast::api
