// Files on the client's disk, and the Asset that they will be once uploaded.
#pragma once

#include <filesystem>

#include <absl/status/statusor.h>
#include <scenecast/types.h>

namespace scenecast {

struct LocalFile {
  std::filesystem::path path;
  uint64_t size = 0;
};

// By digest.
using LocalFiles = std::map<std::string, LocalFile>;

// By its extension.
bool IsModelFile(const std::filesystem::path& path);

// Adds the file to `files`, and for a model also those that it names. A URI that leaves
// the model's folder is refused, so that a model cannot make a client upload its other files.
absl::StatusOr<Asset> ScanAsset(const std::filesystem::path& path, LocalFiles& files);

}  // namespace scenecast
