// The handlers for stills and views.
#pragma once

#include "scenecast/v1/service.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status Render(Context& context, v1::RenderRequest& request);
absl::Status View(Context& context, v1::ViewRequest& request);

}  // namespace scenecast::api
