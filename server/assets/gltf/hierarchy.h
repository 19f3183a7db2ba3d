// A glTF file's nodes and scenes into a model's parts, with their cameras and lights.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

struct Hierarchy {
  // The part that each node became.
  std::vector<size_t> parts;
  // For each part: whether any scene has it.
  std::vector<bool> shown;

  size_t ComponentOf(const Document& document, const Item& node_index) const {
    document.Find("nodes", node_index);
    return parts[node_index.Count()];
  }
};

inline constexpr char kLights[] = "KHR_lights_punctual";

ModelCamera CameraOf(const Item& item);
Light LightOf(const Item& item);

Hierarchy ImportHierarchy(Document& document);

}  // namespace scenecast::assets::gltf
