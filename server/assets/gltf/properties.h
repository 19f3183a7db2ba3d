// Turns the `extras` of a file's nodes and meshes into the properties of its parts.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

class PropertyReader {
 public:
  explicit PropertyReader(Document& document) : document_(document) {}

  // The node's own count over its mesh's. What passes the bounds is left out, with a warning.
  Properties Of(const Item& node);
  // As ModelPart::components. Nothing checks them until a commit brings the model.
  Properties ComponentsOf(const Item& node);

 private:
  using Found = std::map<std::string, std::string>;

  void Flatten(const std::string& name, const nlohmann::json& value, Found& found);

  Document& document_;
  // Many nodes may share one mesh, so a small file could ask for any amount.
  int64_t bytes_left_ = 64 << 20;
  bool warned_ = false;
};

}  // namespace scenecast::assets::gltf
