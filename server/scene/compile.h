// Turns a message into its Part. A new component adds its function to the table in compile.cc.
#pragma once

#include "server/scene/record.h"

namespace scenecast::scene {

using CompiledPart = absl::StatusOr<std::shared_ptr<Part>>;

// Checks what the fields of a core or a component must meet together. Each alone has passed
// CheckFields. An error names the field.
CompiledPart Compile(const google::protobuf::Message& message, assets::AssetCache& cache);

}  // namespace scenecast::scene
