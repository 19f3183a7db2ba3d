// Whole files that survive a crash.
#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

namespace scenecast::store {

// What WriteAtomically adds to the name of a file that is not yet whole.
inline constexpr char kPartial[] = ".partial";

// STORAGE_FAILED, with the cause that errno has.
absl::Status DiskError(const char* verb, const std::filesystem::path& path);
// DATA_DAMAGED.
absl::Status Damaged(const std::string& what, const std::string& how);

// The file is as it was, or whole and on the disk.
absl::Status WriteAtomically(const std::filesystem::path& path, std::string_view bytes);
absl::Status SyncFolder(const std::filesystem::path& folder);
absl::StatusOr<std::string> ReadWhole(const std::filesystem::path& path);

}  // namespace scenecast::store
