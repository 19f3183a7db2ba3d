// Lowers the blocks of a Node Material Editor file to a graph's steps.
#pragma once

#include <optional>
#include <string_view>

#include <absl/status/statusor.h>

#include "server/assets/babylon/file.h"
#include "server/assets/graph/bindings.h"
#include "server/assets/graph/builder.h"

namespace scenecast::assets::babylon {

// What a file says of its material besides the graph.
struct Settings {
  bool unlit = false;
  bool double_sided = false;
  bool reflects_when_rough = false;
  BlendMode blend_mode = BlendMode::kNormal;
};

bool IsSupportedBlock(std::string_view type);

// An error's field is "asset", or the binding at fault.
absl::StatusOr<Settings> BuildBlocks(const File& file, const graph::Bindings& bindings,
                                     graph::Builder& graph);

}  // namespace scenecast::assets::babylon
