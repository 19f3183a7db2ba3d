// The segments of scenes' histories as files, in a folder for each scene.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include <absl/status/statusor.h>

namespace scenecast::store {

// Thread-safe. Its functions are as in Store.
class SegmentFiles {
 public:
  explicit SegmentFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  absl::Status Put(int64_t scene, const std::string& digest, std::string_view bytes) const;
  absl::StatusOr<std::optional<std::string>> Read(int64_t scene, const std::string& digest) const;
  absl::Status Keep(int64_t scene, const std::set<std::string>& digests) const;
  absl::Status DeleteScene(int64_t scene) const;
  // Deletes what a crash has left of any others.
  absl::Status KeepScenes(const std::set<int64_t>& scenes) const;

 private:
  const std::filesystem::path folder_;
};

}  // namespace scenecast::store
