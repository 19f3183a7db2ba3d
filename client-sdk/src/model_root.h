// The folders in which a model may name files, so that one from a stranger cannot upload any
// others.
#pragma once

#include <filesystem>
#include <map>
#include <string>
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

  // The folder of a ROS package anywhere in the root, or else empty.
  std::filesystem::path FolderOfPackage(const std::string& name) const;

  // Whether the robot lies in a package whose manifest gives another name.
  bool IsOfOtherPackageThan(const std::string& name) const;

 private:
  // With no links in them.
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> folders_;
  bool robot_;
  // As its manifest has it. Empty if there is none.
  std::string package_;
  std::map<std::string, std::filesystem::path> packages_;
};

}  // namespace scenecast
