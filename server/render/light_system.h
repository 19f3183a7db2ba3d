// The lights of a scene, its ambient light, and the default light of a scene that has neither.
#pragma once

#include <list>
#include <map>
#include <optional>

#include <filament/IndirectLight.h>

#include "server/render/gpu_textures.h"
#include "server/render/stage.h"
#include "server/scene/lamp.h"
#include "server/scene/replica.h"

namespace scenecast::render {

class LightSystem {
 public:
  LightSystem(const Stage& stage, const scene::Replica& replica, GpuTextures& textures)
      : stage_(stage),
        replica_(replica),
        textures_(textures),
        reservation_(stage.engine.Reserve(1)) {}
  LightSystem(const LightSystem&) = delete;
  ~LightSystem() { stage_.scene->setIndirectLight(nullptr); }

  void Update(const scene::Replica::Changes& changes, const scene::Viewpoint& viewpoint);

  // The way that the light which casts shadows shines, if there is one.
  const std::optional<glm::dvec3>& shadow_direction() const { return shadow_direction_; }

 private:
  struct Ambience {
    glm::vec3 diffuse;
    // As for NewStudioTexture.
    glm::vec3 glossy;
    glm::vec3 rough;
    // If it has a panorama, that takes the place of those two.
    scene::Surroundings surroundings{};
    bool operator==(const Ambience&) const = default;
  };

  void Rebuild(const scene::Viewpoint& viewpoint);
  void AddModelLights();
  void AddLight(const assets::Light& light, const glm::dvec3& position, const glm::dquat& rotation,
                bool casts_shadows = false);
  void SetAmbience(const Ambience& ambience);

  const Stage& stage_;
  const scene::Replica& replica_;
  GpuTextures& textures_;
  Engine::Reservation reservation_;
  // The numbers of the nodes that have a light or a model with some, hidden ones included, by ID.
  std::map<std::string, uint32_t> lamps_;
  // Where the camera was when they were made.
  glm::dvec3 eye_{0};
  std::list<StagedEntity> lights_;
  bool has_directional_ = false;
  std::optional<glm::dvec3> shadow_direction_;
  bool default_light_ = true;
  std::optional<Ambience> ambience_;
  std::shared_ptr<const filament::Texture> reflections_;
  Engine::Owned<filament::IndirectLight> indirect_;
};

}  // namespace scenecast::render
