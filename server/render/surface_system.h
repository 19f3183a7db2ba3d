// Draws the meshes and models of a scene: one renderable for each part of each visible node.
#pragma once

#include <list>

#include "server/render/stage.h"
#include "server/scene/replica.h"

namespace scenecast::render {

class SurfaceSystem {
 public:
  SurfaceSystem(const Stage& stage, const scene::Replica& replica)
      : stage_(stage), replica_(replica) {}

  void Update(const scene::Replica::Changes& changes);

  // Chooses what casts shadows. Call it after Update, for a frame that has a shadow map.
  void ChooseCasters(const glm::dvec3& light_direction);

  // Switches every draw to write its depth and its node's number. Returns the nodes, in order of ID
  // and numbered from 1.
  std::vector<std::string> BeginIdentityPass();
  void EndIdentityPass();

 private:
  struct Draw {
    explicit Draw(const Stage& stage)
        : reservation(stage.engine.Reserve(assets::kDrawObjects)), entity(stage) {}

    Engine::Reservation reservation;
    // The drawable is kept by `Shown::drawables`.
    const scene::Drawable* drawable = nullptr;
    const assets::ModelPart* part = nullptr;
    std::shared_ptr<const GpuGeometry> geometry;
    std::shared_ptr<const GpuSurface> surface;
    bool blended = false;
    // In the stage's space.
    assets::Bounds bounds;
    StagedEntity entity;
  };
  using Drawables = std::vector<std::shared_ptr<const scene::Drawable>>;
  struct Shown {
    Drawables drawables;
    std::list<Draw> draws;
  };

  Drawables DrawablesOf(const scene::Replica::Node& node) const;
  void Build(const std::string& id, Shown& shown);
  void Dress(const scene::Replica::Node& node, Shown& shown);
  void Place(const scene::Replica::Node& node, Shown& shown);
  void SetMaterial(const Draw& draw, const filament::MaterialInstance* instance);

  const Stage& stage_;
  const scene::Replica& replica_;
  std::map<std::string, Shown> shown_;
};

}  // namespace scenecast::render
