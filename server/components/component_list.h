// Turns a message into its Component. A new component adds its function to the table in
// component_list.cc.
#pragma once

#include "server/model/record.h"

namespace scenecast::scene {

using CompiledComponent = absl::StatusOr<std::shared_ptr<Component>>;

// Checks what the fields of a core or a component must meet together. Each alone has passed
// CheckFields. An error names the field.
CompiledComponent Compile(const google::protobuf::Message& message, assets::AssetCache& cache);

}  // namespace scenecast::scene
