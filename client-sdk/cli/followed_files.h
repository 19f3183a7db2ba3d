// The files that one version of a scene or a model was read from, for --watch.
#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <map>

namespace scenecast::cli {

// It polls each path. That follows a rename, a link and a replaced folder alike, and works on
// network drives and in containers' mounts, which send no notifications.
class FollowedFiles {
 public:
  // Call it before reading the file, which need not exist. It returns when no program is writing
  // it.
  void Add(const std::filesystem::path& path);

  // Whether any is no longer as it was when it was added.
  bool Changed() const;
  // Returns once some have changed and all have then been left alone for a moment, or after
  // `patience` with no change.
  void WaitForSave(std::chrono::milliseconds patience = std::chrono::milliseconds::max()) const;

 private:
  // A file's device, inode, size and times. All are 0 if it is missing.
  using Version = std::array<uint64_t, 5>;
  using Versions = std::map<std::filesystem::path, Version>;

  static Version VersionOf(const std::filesystem::path& path);
  Versions Current() const;

  Versions read_;
};

}  // namespace scenecast::cli
