// The points and spots that Filament shades a scene with, and its light from all around.
#pragma once

#include <list>
#include <optional>

#include <filament/IndirectLight.h>

#include "server/batch/light_plan.h"
#include "server/render/filament/filament_scene.h"
#include "server/render/filament/gpu_textures.h"

namespace scenecast::render {

// For a scene that has no light of any kind.
batch::PlacedLight DefaultLight(const glm::dquat& camera_rotation);

class LightSystem {
 public:
  LightSystem(const FilamentScene& stage, GpuTextures& textures)
      : filament_scene_(stage), textures_(textures) {}
  LightSystem(const LightSystem&) = delete;
  ~LightSystem() { filament_scene_.scene->setIndirectLight(nullptr); }

  void Show(const std::vector<batch::PlacedLight>& lights, const glm::dvec3& eye);
  void Surround(const std::optional<glm::vec3>& ambient,
                const scene::EnvironmentLight& environment_light, bool by_default);

 private:
  struct Ambience {
    glm::vec3 diffuse;
    // As for NewDefaultEnvironment.
    glm::vec3 glossy;
    glm::vec3 rough;
    // If it has a panorama, that takes the place of those two.
    scene::EnvironmentLight environment_light{};
    bool operator==(const Ambience&) const = default;
  };

  void SetAmbience(const Ambience& ambience);

  const FilamentScene& filament_scene_;
  GpuTextures& textures_;
  std::list<StagedEntity> lights_;
  std::optional<Ambience> ambience_;
  std::shared_ptr<const filament::Texture> reflections_;
  Engine::Owned<filament::IndirectLight> indirect_;
};

}  // namespace scenecast::render
