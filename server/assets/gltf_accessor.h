// Reads a glTF file's arrays, checking every offset against its buffer.
#pragma once

#include "server/assets/gltf_document.h"

namespace scenecast::assets {

absl::StatusOr<std::string_view> BufferViewBytes(const tinygltf::Model& gltf, int index);

// The elements that an accessor declares. Check that they fit before reading them.
absl::StatusOr<uint64_t> AccessorCount(const tinygltf::Model& gltf, int index);

// For glm's float vectors. Integers are scaled if the accessor says so. A vec4 may be read from
// three components, and then ends in 1.
template <typename Vector>
absl::StatusOr<std::vector<Vector>> ReadVectors(const tinygltf::Model& gltf, int index);

absl::StatusOr<std::vector<uint32_t>> ReadIndices(const tinygltf::Model& gltf, int index);

}  // namespace scenecast::assets
