// A glTF file's materials into Surfaces, each converted once and only if it is used.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

class Materials {
 public:
  explicit Materials(Document& document) : document_(document) {}

  // An absent index gives glTF's default material.
  SurfaceRef Get(const Item& index);
  // Null unless Get has had it.
  SurfaceRef Find(uint64_t index) const;

 private:
  Surface Convert(const Item& material);

  void StackMaps(const Item& material, Surface& surface);
  TextureMap MapOf(const Item& info);

  // Both return the warning for an image that is left out. A `spare` one has a fallback, so that
  // even damage or a limit only leaves it out.
  absl::StatusOr<ImageRef> ImageOf(const Item& index, bool spare);
  absl::StatusOr<ImageRef> Decode(const Item& image);

  Document& document_;
  std::map<uint64_t, SurfaceRef> surfaces_;
  std::map<uint64_t, absl::StatusOr<ImageRef>> images_;
  // By where their bytes lie.
  std::map<std::pair<const char*, size_t>, absl::StatusOr<ImageRef>> files_;
  std::map<std::vector<ImageRef>, ImageRef> stacks_;
};

}  // namespace scenecast::assets::gltf
