#include "server/assets/lighting/studio_light.h"

#include <array>

#include <glm/glm.hpp>

namespace scenecast::assets {
namespace {

struct Softbox {
  glm::vec3 toward;
  // At a distance of 1.
  glm::vec2 half_size;
  float radiance;
};

// The automatic camera looks from (0.7, 0.5, 1). These are its key, fill, top and two rim lights.
constexpr std::array<Softbox, 5> kSoftboxes = {{{{-0.3F, 0.7F, 1}, {0.42F, 0.34F}, 5},
                                                {{1, 0.2F, 0.1F}, {0.2F, 0.45F}, 1.8F},
                                                {{0.05F, 1, -0.1F}, {0.4F, 0.25F}, 1.8F},
                                                {{-1, 0.35F, -0.4F}, {0.1F, 0.5F}, 5},
                                                {{0.3F, 0.4F, -1}, {0.1F, 0.45F}, 4}}};

float LightOf(const Softbox& box, const glm::vec3& direction) {
  const glm::vec3 ahead = glm::normalize(box.toward);
  const float depth = glm::dot(direction, ahead);
  if (depth < 0.5F) return 0;
  const glm::vec3 right = glm::normalize(glm::cross(ahead, {0, 1, 0}));
  const glm::vec2 place = glm::abs(glm::vec2(glm::dot(direction, right),
                                             glm::dot(direction, glm::cross(right, ahead)))) /
                          depth;
  const glm::vec2 inside = glm::smoothstep(-0.03F, 0.03F, box.half_size - place);
  return box.radiance * inside.x * inside.y;
}

}  // namespace

glm::vec3 StudioLightToward(const glm::vec3& direction) {
  // A pale floor, and walls that brighten from a dark foot.
  const float walls = glm::mix(0.22F, 0.55F, glm::smoothstep(0.0F, 0.7F, direction.y));
  float radiance = glm::mix(0.5F, walls, glm::smoothstep(-0.3F, -0.02F, direction.y));
  for (const Softbox& box : kSoftboxes) radiance += LightOf(box, direction);
  return glm::vec3(radiance);
}

}  // namespace scenecast::assets
