// What a node loses when it gets another model.
#pragma once

#include "scenecast/v1/scene.pb.h"
#include "server/model/record.h"

namespace scenecast::scene {

// Such as "parts.door": the node's edits to the parts, joints and materials that the patch's model
// lacks. Those that the patch names itself are left for the checks to refuse.
std::vector<std::string> OutdatedEdits(const Record& node, const v1::Node& patch,
                                       assets::AssetCache& cache);

}  // namespace scenecast::scene
