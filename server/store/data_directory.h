// The folder that --data-dir names.
#pragma once

#include <memory>

#include "server/store/blob_files.h"
#include "server/store/store.h"

namespace scenecast::store {

// The newest that this server reads, and the one that it writes.
inline constexpr int kFormatVersion = 2;

struct DataDirectory {
  // Keeps other servers out.
  std::shared_ptr<void> lock;
  std::unique_ptr<Store> scenes;
  std::unique_ptr<BlobFiles> blobs;
  // It signs links. A full disk keeps a new one from being stored, but not the folder from opening.
  absl::StatusOr<std::string> link_key = absl::UnknownError("it has not been opened");
};

// What its file "format" holds.
std::string FormatText();

// It makes one where there is none, restores a backup, and migrates an earlier format. It leaves
// alone one that is in use, too new or damaged.
absl::StatusOr<DataDirectory> OpenDataDirectory(const std::filesystem::path& path);

}  // namespace scenecast::store
