// A primitive's data under KHR_draco_mesh_compression.
#pragma once

#include "server/assets/gltf/accessor.h"

namespace draco {
class Mesh;
}

namespace scenecast::assets::gltf {

class DracoData {
 public:
  // The primitive's accessors declare these counts, and room has been reserved for them.
  DracoData(Document& document, const Item& extension, size_t vertices, size_t corners);

  // It may differ a little from what was declared, since Draco splits and joins vertices.
  size_t vertices() const;
  std::vector<uint32_t> Indices() const;
  // Nothing if the attribute is not compressed. It lasts until the next call.
  std::optional<Elements> Attribute(const std::string& name, size_t components);

 private:
  Item extension_;
  std::shared_ptr<const draco::Mesh> mesh_;
  std::string bytes_;
};

}  // namespace scenecast::assets::gltf
