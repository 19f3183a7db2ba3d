#include "viewer/dropped_file.h"

#include <fmt/core.h>
#include <scenecast/looks.h>

#include "wire/files/formats.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::viewer {

absl::StatusOr<std::string> AddFile(const RemoteScene& scene, const std::filesystem::path& path,
                                    const glm::dvec3& position) {
  const std::string extension = wire::ExtensionOfName(path.string());
  absl::StatusOr<CommitResponse> committed;
  std::string id;
  if (extension == ".json") {
    const absl::StatusOr<SceneFile> file = SceneFile::Load(path);
    committed = file.ok() ? scene.Apply(*file) : file.status();
  } else if (extension == ".scenecast") {
    committed = scene.Import(path);
  } else if (wire::IsModelName(path.string())) {
    const absl::StatusOr<Asset> asset = scene.UploadFile(path);
    if (!asset.ok()) return asset.status();
    // As with `scenecast import`, a scene that has never been changed gets the studio look.
    ASSIGN_OR_RETURN(const Snapshot found, scene.Read({.ids = {"camera"}}));
    const Edit look = found.position.revision == 0 ? Edit().SetScene(*Look("studio")) : Edit();
    for (int copy = 1; copy == 1 || absl::IsAlreadyExists(committed.status()); ++copy) {
      id = path.stem().string() + (copy == 1 ? "" : fmt::format(" {}", copy));
      committed =
          scene.Commit(Edit(look).CreateNode(id, {.position = position, .model = Model{*asset}}));
    }
  } else {
    return absl::InvalidArgumentError(
        fmt::format("{} is not a scene file, an exported scene, or a model in {}",
                    path.filename().string(), wire::kModelFormatNames));
  }
  if (!committed.ok())
    return id.empty() ? committed.status()
                      : wire::InContext(path.filename().string(), committed.status());
  return id;
}

}  // namespace scenecast::viewer
