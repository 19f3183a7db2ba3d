// Tells of the names in a saved viewpoint that its scene lacks.
#pragma once

#include "server/model/lookup.h"

namespace scenecast::scene {

// They are no errors, since a viewpoint outlives what it names. None if the node has no viewpoint,
// or has the one that it had `before`, which may be null.
std::vector<std::string> ViewpointWarnings(const Record& node, const Record* before,
                                           const Lookup& scene, assets::AssetCache& cache);

}  // namespace scenecast::scene
