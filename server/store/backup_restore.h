// Turns a backup's folder into a data directory. backup.proto defines the files.
#pragma once

#include <filesystem>

#include <absl/status/status.h>

namespace scenecast::store {

// It does nothing to a folder that holds no backup. If it fails or is killed, the backup is still
// whole, and the next call starts again.
absl::Status RestoreBackup(const std::filesystem::path& root);

}  // namespace scenecast::store
