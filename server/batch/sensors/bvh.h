// Bounding volume hierarchies, which Embree builds and walks. Nothing else includes Embree.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include <absl/functional/function_ref.h>
#include <glm/glm.hpp>

namespace scenecast::batch {

// Any number of threads may cast rays at it.
class Bvh {
 public:
  struct Instance {
    const Bvh* mesh = nullptr;
    glm::mat4x3 transform{1};
  };
  // Its points are the origin plus the direction times a number from `near` to `far`.
  struct Ray {
    glm::vec3 origin{0};
    glm::vec3 direction{0};
    float near = 0;
    float far = 0;
  };
  struct Hit {
    // Only among instances.
    uint32_t instance = 0;
    uint32_t triangle = 0;
    // Of the triangle's three corners.
    glm::vec3 weights{0};
    // In the mesh's space, out of the triangle's front, and of any length.
    glm::vec3 normal{0};
    bool front = false;
    float distance = 0;
  };
  using Filter = absl::FunctionRef<bool(const Hit&)>;

  // It keeps what it needs of either.
  Bvh(std::span<const glm::vec3> positions, std::span<const uint32_t> indices);
  explicit Bvh(std::span<const Instance> instances);

  // The nearest that `accepts` does.
  std::optional<Hit> Cast(const Ray& ray, Filter accepts) const;

 private:
  std::shared_ptr<void> scene_;
};

}  // namespace scenecast::batch
