// A parsed glTF file, whose indices and offsets have not been checked.
#pragma once

#include <set>

#include <tiny_gltf.h>

#include "server/assets/gltf_import.h"
#include "wire/errors.h"

namespace scenecast::assets {

struct GltfDocument {
  tinygltf::Model gltf;
  // The files of the images that have a URI, by index. The others are in buffer views.
  std::map<int, std::string> image_files;
  std::set<std::string> warnings;
  std::vector<MemoryBudget::Lease> leases;
};

absl::StatusOr<GltfDocument> ParseGltf(const GltfSource& source, MemoryBudget& memory);

// The item at an index that the file gave. `name` is its array's, such as "meshes".
template <typename T>
absl::StatusOr<const T*> ItemAt(const std::vector<T>& items, int index, const char* name) {
  if (index >= 0 && static_cast<size_t>(index) < items.size()) return &items[index];
  return absl::InvalidArgumentError(
      fmt::format("{}[{}] is out of range; the file has {}", name, index, items.size()));
}

// The member `key` of the extension `name`, or a null value.
const tinygltf::Value& ExtensionMember(const tinygltf::ExtensionMap& extensions, const char* name,
                                       const char* key);
const tinygltf::Value& Member(const tinygltf::Value& object, const char* key);

}  // namespace scenecast::assets
