// Writes the SDK's private functions that turn its structs into messages and back.
#pragma once

#include "client-sdk/generator/cpp_types.h"

namespace scenecast::generator {

std::string ConversionsHeader(const Types& types);
std::string ConversionsSource(const Types& types);

}  // namespace scenecast::generator
