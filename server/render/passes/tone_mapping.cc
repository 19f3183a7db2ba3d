#include "server/render/passes/tone_mapping.h"

#include <glm/glm.hpp>

namespace scenecast::render {
namespace glsl {

using glm::abs, glm::clamp, glm::dot, glm::mat3, glm::max, glm::min, glm::mix, glm::pow,
    glm::smoothstep, glm::sqrt, glm::uint, glm::vec3;

#include "server/render/materials/snippets/tone_map.glsl"

}  // namespace glsl

glm::vec3 ToneMapping::Apply(const glm::vec3& light) const {
  return glsl::light_toneMapped(light * gain, static_cast<uint32_t>(mapper));
}

glm::vec3 Graded(const glm::vec3& light, const scene::Post::Grading& grading) {
  return glsl::light_graded(light, grading.contrast, grading.saturation);
}

}  // namespace scenecast::render
