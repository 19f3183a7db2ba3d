// The compiled materials, built into the program. materials/compile.cmake gives their names.
#pragma once

#include <span>
#include <string_view>

namespace scenecast::render {

std::span<const unsigned char> MaterialPackage(std::string_view name);

}  // namespace scenecast::render
