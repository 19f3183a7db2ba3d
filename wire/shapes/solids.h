// The surface of each kind of shape, in its own space.
#pragma once

#include <vector>

#include <absl/status/statusor.h>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "scenecast/v1/shape.pb.h"

namespace scenecast::wire {

struct Solid {
  struct Vertex {
    glm::dvec3 position;
    glm::dvec3 normal;
    glm::dvec2 uv;
  };

  std::vector<Vertex> vertices;
  // Three for each triangle.
  std::vector<uint32_t> indices;
};

uint64_t MostTrianglesOf(const v1::Shape& shape);

// It takes the shape's kind and its segments. An error names the field.
absl::StatusOr<Solid> SolidOf(const v1::Shape& shape);

}  // namespace scenecast::wire
