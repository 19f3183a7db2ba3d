// The protocol's FrameInfo as the SDK's, whose matrices are glm's.
#pragma once

#include <scenecast/frame.h>

#include "scenecast/v1/frame.pb.h"

namespace scenecast {

FrameInfo FrameInfoOf(const v1::FrameInfo& message);

}  // namespace scenecast
