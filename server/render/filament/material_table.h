// The compiled materials, built into the program. materials/compile.cmake gives their names.
#pragma once

#include <span>
#include <string_view>

namespace scenecast::render {

struct MaterialPackage {
  std::string_view name;
  std::span<const unsigned char> bytes;
  // It is only used as shader_package.h changes it.
  bool tailored = false;
};

std::span<const MaterialPackage> MaterialPackages();

}  // namespace scenecast::render
