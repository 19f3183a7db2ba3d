// Files on the client's disk, and the Asset that they will be once uploaded.
#pragma once

#include <filesystem>

#include <absl/status/statusor.h>
#include <scenecast/scene_file.h>

namespace scenecast {

struct LocalFile {
  std::filesystem::path path;
  uint64_t size = 0;
};

// By digest.
using LocalFiles = std::map<std::string, LocalFile>;

// Adds the file to `files`, and for a model also the images and meshes that it names. Those must
// lie in its ModelRoot, which `root` widens unless it is empty.
absl::StatusOr<Asset> ScanAsset(const std::filesystem::path& path,
                                const std::filesystem::path& root, LocalFiles& files,
                                const FileObserver& observer = {});

}  // namespace scenecast
