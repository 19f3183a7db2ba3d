// Checks that what names a model's parts and clips finds them.
#pragma once

#include "server/scene/record.h"

namespace scenecast::scene {

// PART_NOT_FOUND on `field`, with the nearest name. With `camera`, the part must have one.
absl::Status CheckPart(const std::string& field, const Record& node, const std::string& name,
                       bool camera = false);

// For the node's own edits, weights, tracks and animation. An error's field starts with "node".
absl::Status CheckUseOfParts(const Record& node);

}  // namespace scenecast::scene
