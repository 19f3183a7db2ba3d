// The shadows and the bounce of a panorama's light, for a still at high quality.
//
// The panorama is sampled as many directional lights, and each has a map. A map's camera looks
// toward its light, and keeps the farthest face that it sees. So a texel has the light that the
// occluder sends back to what it shades, and in alpha how far along the direction it lies.
// surroundings.glsl reads them. They come in sets that each cover the sphere, and each jittered
// picture takes one.
#pragma once

#include "server/assets/lighting/light_samples.h"
#include "server/render/passes/scene_pass.h"

namespace scenecast::render {

class OccluderMaps {
 public:
  // Nothing if there is nothing to shade, or if it is spread too widely for the maps to show it.
  static std::optional<OccluderMaps> Plan(const batch::ItemStore& items,
                                          const batch::CullView& camera,
                                          const scene::EnvironmentLight& light);

  size_t sets() const { return sets_; }
  // Draws a set, with the occluders lit by `lighting`. It leaves the scene pass with another plan.
  void Draw(size_t set, Lighting lighting, ScenePass& scene_pass, PassExecutor& executor);
  // Adds the set that was last drawn.
  void AddTo(Lighting& lighting) const;

 private:
  batch::CullView ViewToward(const glm::dvec3& direction) const;

  batch::CullView camera_;
  // Relative to the camera: a sphere around the casters in view, and how far from its middle any
  // lies.
  glm::dvec3 middle_{0};
  double radius_ = 0;
  double reach_ = 0;
  uint32_t side_ = 0;
  size_t sets_ = 1;
  // In the world. All of them, and those of the last set.
  std::vector<assets::LightSample> samples_;
  std::vector<assets::LightSample> drawn_;
  Engine::Owned<Texture> maps_;
};

}  // namespace scenecast::render
