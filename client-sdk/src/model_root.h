// The folders in which a model may name files, so that one from a stranger cannot upload any
// others.
#pragma once

#include <filesystem>
#include <vector>

#include "wire/files/file_names.h"

namespace scenecast {

class ModelRoot {
 public:
  // It has the model's folder, the folders of textures beside that, a URDF file's package, and
  // `wider` unless that is empty.
  ModelRoot(const std::filesystem::path& model, const std::filesystem::path& wider);

  // By where the path leads, with its links followed.
  bool Holds(const std::filesystem::path& path, const wire::NamedFile& file) const;

 private:
  // With no links in them.
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> folders_;
  bool robot_;
};

}  // namespace scenecast
