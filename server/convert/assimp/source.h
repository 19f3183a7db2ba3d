// A file as Assimp has read it.
#pragma once

#include <assimp/Importer.hpp>
#include <assimp/scene.h>

#include "server/convert/glb_writer.h"
#include "wire/files/formats.h"

namespace scenecast::convert {

class AssimpSource {
 public:
  // `key` is the file's in `input`, and is empty for the model itself. Both outlive it.
  AssimpSource(const Input& input, std::string key, std::string_view file,
               wire::ModelFormat format);

  const aiScene& scene() const { return *scene_; }
  const std::string& key() const { return key_; }
  wire::ModelFormat format() const { return format_; }
  const Axes& axes() const { return axes_; }
  // Of the root node. It leaves out the axes.
  const glm::dmat4& file_from_root() const { return file_from_root_; }

 private:
  Assimp::Importer importer_;
  std::string key_;
  wire::ModelFormat format_;
  const aiScene* scene_ = nullptr;
  Axes axes_;
  glm::dmat4 file_from_root_{1};
};

inline glm::vec3 ToGlm(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }
glm::dmat4 ToGlm(const aiMatrix4x4& matrix);

}  // namespace scenecast::convert
