// Assimp's materials as glTF's.
#pragma once

#include "server/convert/assimp/source.h"

namespace scenecast::convert {

// Each is written once, and only if it is used.
class AssimpMaterials {
 public:
  AssimpMaterials(const AssimpSource& source, GlbWriter& writer)
      : source_(source), writer_(writer) {}

  // False for the one that Assimp makes up for a mesh that has none.
  bool IsOwn(unsigned index) const;
  size_t Get(unsigned index);

 private:
  // A glTF reference to the first of these that it has, or null.
  nlohmann::json TextureOf(const aiMaterial& material, std::initializer_list<aiTextureType> types);
  Paint PaintOf(const aiMaterial& material);

  const AssimpSource& source_;
  GlbWriter& writer_;
  std::map<unsigned, size_t> written_;
  std::map<const aiTexture*, size_t> embedded_;
};

}  // namespace scenecast::convert
