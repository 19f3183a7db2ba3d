// Lowers the nodes and outputs of a material's graph.
#pragma once

#include <absl/status/status.h>

#include "scenecast/v1/material.pb.h"
#include "server/assets/graph/bindings.h"
#include "server/assets/graph/builder.h"

namespace scenecast::assets::graph {

// It checks every node, whether an output reads it or not. An error's field is in `message`.
absl::Status BuildNodes(const v1::MaterialGraph& message, const Bindings& bindings, Builder& graph);

}  // namespace scenecast::assets::graph
