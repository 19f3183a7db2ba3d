// The points and spots that Filament shades a scene with, and its light from all around.
#pragma once

#include <list>
#include <optional>

#include <filament/IndirectLight.h>

#include "server/batch/light_plan.h"
#include "server/render/filament/gpu_textures.h"
#include "server/render/filament/stage.h"

namespace scenecast::render {

// For a scene that has no light of any kind.
batch::PlacedLight DefaultLight(const scene::Viewpoint& viewpoint);

class LightSystem {
 public:
  LightSystem(const Stage& stage, GpuTextures& textures) : stage_(stage), textures_(textures) {}
  LightSystem(const LightSystem&) = delete;
  ~LightSystem() { stage_.scene->setIndirectLight(nullptr); }

  void Show(const std::vector<batch::PlacedLight>& lights, const glm::dvec3& eye);
  void Surround(const std::optional<glm::vec3>& ambient, const scene::Surroundings& surroundings,
                bool by_default);

 private:
  struct Ambience {
    glm::vec3 diffuse;
    // As for NewDefaultEnvironment.
    glm::vec3 glossy;
    glm::vec3 rough;
    // If it has a panorama, that takes the place of those two.
    scene::Surroundings surroundings{};
    bool operator==(const Ambience&) const = default;
  };

  void SetAmbience(const Ambience& ambience);

  const Stage& stage_;
  GpuTextures& textures_;
  std::list<StagedEntity> lights_;
  std::optional<Ambience> ambience_;
  std::shared_ptr<const filament::Texture> reflections_;
  Engine::Owned<filament::IndirectLight> indirect_;
};

}  // namespace scenecast::render
