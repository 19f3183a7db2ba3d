// A glTF file's materials into Surfaces, each converted once and only if it is used.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

class Materials {
 public:
  explicit Materials(Document& document) : document_(document) {}

  // An absent index gives glTF's default material.
  SurfaceRef Get(const Item& index);

 private:
  Surface Convert(const Item& material);
  void ReadMap(const Item& info, MapSlot slot, Surface& surface);
  void StackMaps(const Item& material, Surface& surface);
  TextureMap MapOf(const Item& info);
  UvMapping MappingOf(const Item& info);
  ImageRef ImageOf(const Item& index);

  Document& document_;
  std::map<uint64_t, SurfaceRef> surfaces_;
  std::map<uint64_t, ImageRef> images_;
  // By where their bytes lie.
  std::map<std::pair<const char*, size_t>, ImageRef> files_;
  std::map<std::vector<ImageRef>, ImageRef> stacks_;
};

}  // namespace scenecast::assets::gltf
