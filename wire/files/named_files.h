// The other files that a model names, which a client must upload with it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::wire {

struct NamedFile {
  // In Asset.files.
  std::string key;
  // From the model's folder, which it does not leave.
  std::string path;
  bool required = false;
  // Where it is named, for errors. Such as "images[2]" or "line 4".
  std::string place;
};

inline constexpr size_t kMostNamedFiles = 100'000;

// Both give INVALID_ASSET for a name that leads out of the folder.
absl::StatusOr<std::vector<NamedFile>> FilesNamedByGltf(std::string_view bytes);
// `key` is empty for the model, which names its MTL files, or else is that of one of those.
absl::StatusOr<std::vector<NamedFile>> FilesNamedByObj(const std::string& key,
                                                       std::string_view bytes);

}  // namespace scenecast::wire
