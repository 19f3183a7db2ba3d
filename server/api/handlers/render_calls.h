// The handlers for stills, rays and views, which all need a render worker.
#pragma once

#include "scenecast/v1/service.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status Render(Context& context, v1::RenderRequest& request);
// For a request that has one scene, which is the context's.
absl::Status RenderOneScene(Context& context, v1::RenderManyRequest& request);
absl::Status TraceRays(Context& context, v1::TraceRaysRequest& request);
absl::Status View(Context& context, v1::ViewRequest& request);

}  // namespace scenecast::api
