// Checks that what names a model's parts and clips finds them.
#pragma once

#include "server/model/lookup.h"
#include "server/model/record.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {

// `kind` is "part", or what the part had to be.
absl::Status NoSuchPart(const std::string& field, const std::string& name, const char* kind,
                        const wire::NearestName& nearest);

// PART_NOT_FOUND on `field`, with the nearest name. With `camera`, the part must have one.
absl::Status CheckPart(const std::string& field, const Record& node, const std::string& name,
                       bool camera = false);

// As Lookup::Require, or with `part` for that part of the node. The only component that a part can
// have is a camera.
absl::Status RequirePlace(const Lookup& scene, const std::string& field, const Key& key,
                          const std::optional<std::string>& part, const std::string& component);

// For the node's own edits, weights, tracks and animation. An error's field starts with "node".
absl::Status CheckUseOfParts(const Record& node);

}  // namespace scenecast::scene
