// A point cloud drawn with one plain call of OpenGL.
#pragma once

#include "image/bitmap.h"
#include "server/render/filament/gl/egl_context.h"
#include "tests/support/heavy_models.h"

namespace scenecast::bench {

// Use it on the thread that made it.
class GlPoints {
 public:
  static absl::StatusOr<std::unique_ptr<GlPoints>> Create(const std::string& device,
                                                          const test::PointCloud& cloud,
                                                          image::Size size);

  // Squares of 3 pixels, as the server's are, with a depth test. Returns RGBA.
  const std::string& Draw(const glm::mat4& clip_from_world);

 private:
  // All else goes with it.
  std::unique_ptr<render::EglContext> context_;
  glm::ivec2 size_{0};
  int count_ = 0;
  int matrix_ = 0;
  std::string pixels_;
};

}  // namespace scenecast::bench
