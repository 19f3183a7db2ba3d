// Room on the disk that is set aside, so that a scene can be deleted when all the rest is full.
#pragma once

#include <filesystem>

#include <absl/status/status.h>

namespace scenecast::store {

// Not thread-safe. The room is the blocks of an empty file, so a copy of the folder takes none. A
// file system that cannot do that has no reserve.
class SpaceReserve {
 public:
  explicit SpaceReserve(std::filesystem::path file) : file_(std::move(file)) {}

  // Sets the room aside if there is plenty. STORAGE_FAILED if the disk is as good as full.
  absl::Status Check();
  void Release();

 private:
  const std::filesystem::path file_;
  bool held_ = false;
};

}  // namespace scenecast::store
