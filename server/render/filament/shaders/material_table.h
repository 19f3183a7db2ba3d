// The compiled materials, built into the program. materials/compile.cmake gives their names.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace scenecast::render {

struct MaterialPackage {
  std::string_view name;
  std::span<const unsigned char> bytes;
  // It is only used as shader_package.h changes it.
  bool tailored = false;

  std::string text() const { return {bytes.begin(), bytes.end()}; }
};

std::span<const MaterialPackage> MaterialPackages();

// It must be among them.
inline const MaterialPackage& PackageNamed(std::string_view name) {
  return *std::ranges::find(MaterialPackages(), name, &MaterialPackage::name);
}

}  // namespace scenecast::render
