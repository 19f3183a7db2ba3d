// How the picture of a calibrated lens is made from pictures that the renderer can draw, its faces.
// A lens with no distortion is cut out of one face, pixel for pixel. Any other is resampled from
// faces that have twice its resolution: one, or for a very wide lens those of a cube.
#pragma once

#include <list>

#include "server/replica/shot.h"

namespace scenecast::render {

// What a sensor's identity pass drew, in rows from the top.
struct SurfaceImage {
  // The depth, and the slot plus 1.
  std::vector<glm::vec2> samples;
  // The same with the normal's code after them, if normals were asked for.
  std::vector<glm::vec4> with_normals;
};

class LensMap {
 public:
  struct Face {
    // In the camera.
    glm::dquat rotation{1, 0, 0, 0};
    image::Size size;
    // In its pixels.
    glm::dvec2 focal_length{1};
    glm::dvec2 shift{0};
  };

  // `model` has the picture's size.
  explicit LensMap(const wire::LensModel& model);

  const wire::LensModel& model() const { return model_; }
  std::span<const Face> faces() const { return faces_; }
  // A face's pixels along one of the picture's.
  float oversampling() const { return oversampling_; }
  static scene::Viewpoint ViewpointOf(const Face& face, const scene::Viewpoint& camera);
  // For a lens that distorts: of unit length in the camera's space, or zero where it sees nothing.
  const glm::vec3& DirectionOf(size_t pixel) const { return samples_[pixel].direction; }

  // Each takes one image for each face.
  image::Bitmap Resample(std::span<const image::Bitmap> faces, bool transparent) const;
  SurfaceImage Resample(std::span<const SurfaceImage> faces) const;

 private:
  static constexpr uint32_t kNoFace = UINT32_MAX;
  struct Sample {
    glm::vec3 direction{0};
    // In the face, from the middle of its top left pixel.
    glm::vec2 place{0};
    uint32_t face = kNoFace;
  };

  void PlanCrop();
  void PlanFaces();
  template <typename Value>
  std::vector<Value> Cropped(const std::vector<Value>& face, size_t channels) const;

  const wire::LensModel model_;
  const image::Size size_;
  std::vector<Face> faces_;
  float oversampling_ = 1;
  // One of these.
  glm::uvec2 crop_corner_{0};
  std::vector<Sample> samples_;
};

// Keeps those that were used last.
class LensMaps {
 public:
  std::shared_ptr<const LensMap> For(const wire::LensModel& model, image::Size size);
  void Clear() { maps_.clear(); }

 private:
  std::list<std::shared_ptr<const LensMap>> maps_;
};

}  // namespace scenecast::render
