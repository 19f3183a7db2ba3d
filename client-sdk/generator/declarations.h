// Writes <scenecast/types.h>.
#pragma once

#include "client-sdk/generator/cpp_types.h"

namespace scenecast::generator {

std::string TypesHeader(const Types& types);

}  // namespace scenecast::generator
