#include "viewer/dropped_file.h"

#include <fmt/core.h>

namespace scenecast::viewer {

absl::StatusOr<std::string> AddFile(const RemoteScene& scene, const std::filesystem::path& path,
                                    const glm::dvec3& position) {
  std::string extension = path.extension();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  absl::StatusOr<CommitResponse> committed;
  std::string id;
  if (extension == ".json") {
    const absl::StatusOr<SceneFile> file = SceneFile::Load(path);
    committed = file.ok() ? scene.Apply(*file) : file.status();
  } else if (extension == ".scenecast") {
    committed = scene.Import(path);
  } else if (extension == ".glb" || extension == ".gltf" || extension == ".obj") {
    const absl::StatusOr<Asset> asset = scene.UploadFile(path);
    if (!asset.ok()) return asset.status();
    for (int copy = 1; copy == 1 || absl::IsAlreadyExists(committed.status()); ++copy) {
      id = path.stem().string() + (copy == 1 ? "" : fmt::format(" {}", copy));
      committed =
          scene.Commit(Edit().CreateNode(id, {.position = position, .model = Model{*asset}}));
    }
  } else {
    return absl::InvalidArgumentError(path.filename().string() +
                                      " is not a .glb, .gltf, .obj, .json or .scenecast file");
  }
  if (!committed.ok()) return committed.status();
  return id;
}

}  // namespace scenecast::viewer
