// Scenes as JSON files. docs/reference/scene-files.md gives the format.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include <absl/status/statusor.h>
#include <scenecast/types.h>

namespace scenecast {

// Hears of each file just before it is read, and of each place where one is looked for in vain.
using FileObserver = std::function<void(const std::filesystem::path&)>;

// A parsed file, for RemoteScene::Apply. Copies share it.
class SceneFile {
 public:
  // Also reads the assets that the file names, for their digests. An error starts with
  // "path:line:column: ".
  static absl::StatusOr<SceneFile> Load(const std::filesystem::path& path,
                                        const FileObserver& observer = {});
  // As if `bytes` had been read from `path`.
  static absl::StatusOr<SceneFile> Parse(std::string_view bytes, const std::filesystem::path& path,
                                         const FileObserver& observer = {});

  const Scene& scene() const;

  // For the SDK itself.
  struct Contents;
  const Contents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const Contents> contents_;
};

// Strict JSON with sorted keys, which SceneFile reads back as the same scene.
std::string FormatScene(const Scene& scene);

}  // namespace scenecast
