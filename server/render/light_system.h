// The lights of a scene, its ambient light, and the default light of a scene that has neither.
#pragma once

#include <list>
#include <map>
#include <optional>

#include <filament/IndirectLight.h>

#include "server/render/stage.h"
#include "server/scene/lamp.h"
#include "server/scene/replica.h"

namespace scenecast::render {

class LightSystem {
 public:
  LightSystem(const Stage& stage, const scene::Replica& replica)
      : stage_(stage), replica_(replica), reservation_(stage.engine.Reserve(1)) {}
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
    bool operator==(const Ambience&) const = default;
  };

  void Rebuild(const scene::Viewpoint& viewpoint);
  void AddLight(const scene::Lamp& lamp, const glm::dvec3& position, const glm::dquat& rotation);
  void SetAmbience(const Ambience& ambience);

  const Stage& stage_;
  const scene::Replica& replica_;
  Engine::Reservation reservation_;
  // The numbers of the nodes that have a light, hidden ones included, by ID.
  std::map<std::string, uint32_t> lamps_;
  // Where the camera was when they were made.
  glm::dvec3 eye_{0};
  std::list<StagedEntity> lights_;
  std::optional<glm::dvec3> shadow_direction_;
  bool default_light_ = true;
  std::optional<Ambience> ambience_;
  Engine::Owned<filament::Texture> studio_;
  Engine::Owned<filament::IndirectLight> indirect_;
};

}  // namespace scenecast::render
