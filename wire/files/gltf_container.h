// The outside of a glTF file: its chunks and URIs. The client finds the files that a model names,
// and the server looks them up, so both must read them the same way.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace scenecast::wire {

struct GltfChunks {
  std::string_view json;
  // Empty unless the file is a GLB with a binary chunk.
  std::string_view binary;
};

// Takes a GLB apart. Any other file is all JSON.
absl::StatusOr<GltfChunks> SplitGltf(std::string_view file);

// The root object. Deep nesting is refused, since what reads it recurses.
absl::StatusOr<nlohmann::json> ParseGltfJson(std::string_view bytes);

// With percent-escapes decoded: the key of a file in Asset.files.
std::string DecodeUri(std::string_view uri);

bool IsDataUri(std::string_view uri);
absl::StatusOr<std::string> DecodeDataUri(std::string_view uri);

}  // namespace scenecast::wire
