// Exposure and tone mapping in our own shaders. Where nothing is blended, each surface's shader
// does it, and there is no pass for it.
#pragma once

#include "server/components/cameras/post.h"

namespace scenecast::render {

struct ToneMapping {
  float gain = 1;
  scene::Post::Grading::ToneMapper mapper{};

  // As features.glsl has them.
  uint32_t features(bool applied = true) const {
    return (applied ? 1U << 16 : 0) | static_cast<uint32_t>(mapper) << 20;
  }
  // What the shaders make of a colour.
  glm::vec3 Apply(const glm::vec3& light) const;
};

// With its contrast and its saturation.
glm::vec3 Graded(const glm::vec3& light, const scene::Post::Grading& grading);

}  // namespace scenecast::render
