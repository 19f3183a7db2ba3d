// The handlers for stills and views.
#pragma once

#include "server/rpc/call.h"

namespace scenecast::rpc {

absl::Status Render(Call& call);
absl::Status View(Call& call);

}  // namespace scenecast::rpc
