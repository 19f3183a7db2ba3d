// A glTF file's materials into Surfaces, each converted once and only if it is used.
#pragma once

#include "server/assets/gltf_document.h"

namespace scenecast::assets {

class GltfMaterials {
 public:
  GltfMaterials(GltfDocument& document, const ImportServices& services)
      : document_(document), services_(services) {}

  // -1 gives glTF's default material.
  absl::StatusOr<std::shared_ptr<const Surface>> Get(int index);

 private:
  absl::StatusOr<Surface> Convert(const tinygltf::Material& material);
  absl::StatusOr<TextureMap> ConvertTexture(int index, int uv_set);
  absl::StatusOr<std::shared_ptr<const Image>> GetImage(int index);

  GltfDocument& document_;
  const ImportServices& services_;
  std::map<int, std::shared_ptr<const Surface>> surfaces_;
  std::map<int, std::shared_ptr<const Image>> images_;
};

}  // namespace scenecast::assets
