// Wavefront OBJ files into our Model. Each object or group is a part.
#pragma once

#include "server/assets/importing.h"

namespace scenecast::assets {

// An error names the line at fault.
absl::StatusOr<Model> ImportObj(const ModelSource& source, const ImportServices& services);

}  // namespace scenecast::assets
