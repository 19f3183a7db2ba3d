// The handler for stills of many scenes. It routes each scene's share as a call of its own.
#pragma once

#include "scenecast/v1/service.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status RenderMany(Context& context, v1::RenderManyRequest& request);

}  // namespace scenecast::api
