// Finds the triangles of one item that certainly colour no sample of a picture.
#pragma once

#include <span>

#include "server/assets/geometry/geometry.h"
#include "server/batch/cull_view.h"

namespace scenecast::batch {

struct TriangleFilter {
  // `facing` is 1 if anticlockwise triangles are drawn, -1 if clockwise ones are, and 0 for both.
  TriangleFilter(const CullView& view, const glm::dmat4& pixels_from_eye,
                 const glm::dmat4& eye_from_item, const assets::Geometry& geometry, float facing);

  // Writes the indices of the others to `kept`, which must have room for all, and returns their
  // end.
  uint32_t* Apply(std::span<const uint32_t> indices, uint32_t* kept) const;

  const glm::vec3* positions;
  glm::vec2 size;
  float facing;
  // Its samples are at the middles of its pixels.
  bool at_middles;
  // The rows of the matrix that gives a corner's place in pixels.
  glm::mat4 rows{1};
  // How far the device's rounding can move a corner, in pixels at a w of 1.
  float rounding = 0;
};

}  // namespace scenecast::batch
