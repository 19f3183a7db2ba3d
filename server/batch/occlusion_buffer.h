// A depth buffer on the processor, which tells what the things in front of it hide.
#pragma once

#include <span>
#include <vector>

#include "server/assets/geometry/geometry.h"
#include "server/batch/cull_view.h"

namespace scenecast::batch {

// For an exact view it has a sample for each pixel, and never hides what would show. Otherwise each
// stands for a few pixels. Places are relative to the camera.
class OcclusionBuffer {
 public:
  // The samples that a box may cover, from `low` up to `high`, and how near it comes.
  struct Footprint {
    glm::ivec2 low{0};
    glm::ivec2 high{0};
    float nearness = 0;

    int64_t area() const { return int64_t{high.x - low.x} * (high.y - low.y); }
  };
  // The point that is nearest at a sample.
  struct Splat {
    uint32_t cloud = UINT32_MAX;
    uint32_t index = 0;
  };

  explicit OcclusionBuffer(const CullView& view);

  // Of the box around `center` with these half axes. `margin` is in the view's pixels.
  Footprint FootprintOf(const glm::vec3& center, const glm::mat3& half_axes,
                        float margin = 0) const;
  bool Hides(const Footprint& footprint);

  // Each must be opaque. `facing` is 1 if only the front faces are drawn, -1 if only the back
  // faces, and 0 for both.
  void AddTriangles(const glm::dmat4& eye_from_geometry, std::span<const glm::vec3> positions,
                    std::span<const uint32_t> indices, int facing);
  // Each covers one sample. `indices` has one for each position.
  void AddPoints(const glm::dmat4& eye_from_geometry, std::span<const glm::vec3> positions,
                 std::span<const uint32_t> indices, uint32_t cloud);
  // One for each sample, or none if no point was added.
  std::span<const Splat> splats() const { return splats_; }

 private:
  // A convex polygon with room for what clipping adds. Each corner has x and y in samples and its
  // nearness, all times w.
  struct Polygon {
    std::array<glm::dvec4, 10> corners{};
    size_t size = 0;
  };

  bool IsInside(const glm::dvec4& corner) const;
  Polygon Clipped(Polygon polygon) const;
  // The nearness is that of the farther of two planes, each as its slopes and its value at 0.
  void Fill(std::span<const glm::dvec3> corners, const glm::dvec3& plane, const glm::dvec3& other);
  void AddTriangle(const Polygon& triangle, int facing);
  bool AddQuad(const std::array<glm::dvec4, 4>& corners, int facing);

  // In the view's pixels.
  const float spacing_{};
  const glm::ivec2 size_{};
  // How far in from its edges a polygon is sure to cover, in samples.
  const double inset_{};
  // To a corner of a Polygon. Nearness is linear across the picture, and 0 is nothing.
  glm::dmat4 samples_from_eye_{};
  glm::mat4 rounded_{};
  // Of the near plane.
  double nearest_ = 0;
  std::vector<float> nearness_;
  std::vector<Splat> splats_;
  // The samples that may still be read or written. After that nothing more is hidden.
  int64_t work_ = 0;
};

}  // namespace scenecast::batch
