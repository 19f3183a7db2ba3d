#include "server/render/surface_system.h"

#include <filament/RenderableManager.h>
#include <filament/TransformManager.h>

namespace scenecast::render {

using scene::Replica;

void SurfaceSystem::Update(const Replica::Changes& changes) {
  // All that goes is let go before anything is made, so the pool never holds both versions of a
  // scene.
  for (const std::string& id : changes.removed_nodes) shown_.erase(id);
  std::vector<std::pair<const Replica::Node*, Shown*>> pending;
  for (const Replica::Node* node : changes.nodes) {
    Drawables drawables = DrawablesOf(*node);
    if (drawables.empty()) {
      shown_.erase(node->id);
      continue;
    }
    Shown& shown = shown_[node->id];
    if (shown.drawables != drawables) shown.draws.clear();
    shown.drawables = std::move(drawables);
    pending.emplace_back(node, &shown);
  }
  const size_t moved = pending.size();
  if (!changes.materials.empty()) {
    for (auto& [id, shown] : shown_) {
      const Replica::Node& node = replica_.nodes().at(id);
      const auto uses_changed = [&](const auto& drawable) {
        return changes.materials.contains(replica_.MaterialOf(node, *drawable));
      };
      if (std::ranges::any_of(shown.drawables, uses_changed)) pending.emplace_back(&node, &shown);
    }
  }
  for (const auto& [node, shown] : pending) {
    for (Draw& draw : shown->draws) draw.surface = nullptr;
  }

  for (size_t i = 0; i < pending.size(); ++i) {
    const auto& [node, shown] = pending[i];
    if (shown->draws.empty()) Build(*shown);
    Dress(*node, *shown);
    if (i < moved) Place(*node, *shown);
  }
}

SurfaceSystem::Drawables SurfaceSystem::DrawablesOf(const Replica::Node& node) const {
  Drawables drawables;
  if (!node.visible) return drawables;
  for (const auto& part : node.record->parts) {
    auto drawable = std::dynamic_pointer_cast<const scene::Drawable>(part);
    if (drawable == nullptr) continue;
    const glm::dmat4 stage_from_model =
        stage_.FromWorld(node.world_from_node) * drawable->node_from_model();
    if (assets::IsDrawable(drawable->model->bounds, stage_from_model))
      drawables.push_back(std::move(drawable));
  }
  return drawables;
}

void SurfaceSystem::Build(Shown& shown) {
  for (const auto& drawable : shown.drawables) {
    for (const assets::ModelPart& part : drawable->model->parts) {
      Draw& draw = shown.draws.emplace_back(stage_);
      draw.drawable = drawable.get();
      draw.part = &part;
      draw.geometry = stage_.gpu_assets.Geometry(part.geometry);
      const assets::Bounds& bounds = part.geometry->bounds;
      // Filament takes a box with no extent for a mistake.
      const glm::dvec3 half_size = glm::max(bounds.half_size(), 1e-6);
      stage_.engine->getTransformManager().create(*draw.entity);
      filament::RenderableManager::Builder(1)
          .geometry(0, filament::RenderableManager::PrimitiveType::TRIANGLES,
                    draw.geometry->vertices.get(), draw.geometry->indices.get())
          .boundingBox({ToFilament(bounds.center()), ToFilament(half_size)})
          .castShadows(true)
          .receiveShadows(true)
          .build(*stage_.engine, *draw.entity);
    }
  }
}

void SurfaceSystem::Dress(const Replica::Node& node, Shown& shown) {
  for (Draw& draw : shown.draws) {
    draw.surface = stage_.gpu_assets.Surface(replica_.SurfaceOf(node, *draw.drawable, *draw.part));
    SetMaterial(draw, draw.surface->color.get());
  }
}

void SurfaceSystem::Place(const Replica::Node& node, const Shown& shown) {
  filament::TransformManager& transforms = stage_.engine->getTransformManager();
  const glm::dmat4 stage_from_node = stage_.FromWorld(node.world_from_node);
  for (const Draw& draw : shown.draws) {
    transforms.setTransform(transforms.getInstance(*draw.entity),
                            ToFilament(stage_from_node * draw.drawable->node_from_model() *
                                       draw.part->model_from_part));
  }
}

void SurfaceSystem::SetMaterial(const Draw& draw, const filament::MaterialInstance* instance) {
  filament::RenderableManager& renderables = stage_.engine->getRenderableManager();
  renderables.setMaterialInstanceAt(renderables.getInstance(*draw.entity), 0, instance);
}

std::vector<std::string> SurfaceSystem::BeginIdentityPass() {
  filament::RenderableManager& renderables = stage_.engine->getRenderableManager();
  std::vector<std::string> nodes;
  for (const auto& [id, shown] : shown_) {
    nodes.push_back(id);
    for (const Draw& draw : shown.draws) {
      renderables.setMorphWeights(renderables.getInstance(*draw.entity),
                                  {static_cast<float>(nodes.size()), 0, 0, 0});
      SetMaterial(draw, draw.surface->identity.get());
    }
  }
  return nodes;
}

void SurfaceSystem::EndIdentityPass() {
  for (const auto& [id, shown] : shown_) {
    for (const Draw& draw : shown.draws) SetMaterial(draw, draw.surface->color.get());
  }
}

}  // namespace scenecast::render
