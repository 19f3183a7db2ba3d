// KHR_animation_pointer's channels for materials, lights and cameras. At each tick their numbers go
// into a copy of the object's JSON, which is read as it was at import.
#pragma once

#include "server/assets/gltf/hierarchy.h"
#include "server/assets/gltf/material.h"

namespace scenecast::assets::gltf {

class AnimatedProperties {
 public:
  explicit AnimatedProperties(Document& document) : document_(document) {}

  // `pointer` is the channel's, and `steps` are its names. The keyframes' path is kWeights.
  void Add(const Item& pointer, std::span<const std::string> steps, const Channel& channel);
  // Gives them to the model.
  void Finish(const Hierarchy& hierarchy, const Materials& materials);

 private:
  struct Object {
    Item item;
    // By the pointer within it.
    std::map<std::string, AnimatedProperty> properties{};
  };

  // Null, with a warning, if `read` does not take the object with its first keyframes.
  template <typename T>
  std::shared_ptr<const Animated<T>> Animate(const Object& object, const T& rest,
                                             std::function<T(const Item&)> read);

  Document& document_;
  // By index.
  std::map<size_t, Object> materials_;
  std::map<size_t, Object> cameras_;
  std::map<size_t, Object> lights_;
};

}  // namespace scenecast::assets::gltf
