// glTF 2.0 and GLB files into our Model.
#pragma once

#include "server/assets/importing.h"

namespace scenecast::assets {

// An error names the part of the file at fault.
absl::StatusOr<Model> ImportGltf(const ModelSource& source, const ImportServices& services);

}  // namespace scenecast::assets
