#include "server/render/surface_system.h"

#include <filament/RenderableManager.h>
#include <filament/TransformManager.h>

#include "server/assets/shapes.h"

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
    if (shown->draws.empty()) Build(node->id, *shown);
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

void SurfaceSystem::Build(const std::string& id, Shown& shown) {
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
          // Breaks a tie between blended surfaces the same way, whenever they were made.
          .blendOrder(0, (std::hash<std::string>()(id) + shown.draws.size()) & 0x7fff)
          .receiveShadows(true)
          .build(*stage_.engine, *draw.entity);
    }
  }
}

void SurfaceSystem::Dress(const Replica::Node& node, Shown& shown) {
  for (Draw& draw : shown.draws) {
    const auto& surface = replica_.SurfaceOf(node, *draw.drawable, *draw.part);
    draw.surface = stage_.gpu_assets.Surface(surface);
    SetMaterial(draw, draw.surface->color.get());
    draw.blended = surface->blending == assets::Blending::kBlend;
  }
}

void SurfaceSystem::Place(const Replica::Node& node, Shown& shown) {
  filament::TransformManager& transforms = stage_.engine->getTransformManager();
  const glm::dmat4 stage_from_node = stage_.FromWorld(node.world_from_node);
  for (Draw& draw : shown.draws) {
    const glm::dmat4 stage_from_part =
        stage_from_node * draw.drawable->node_from_model() * draw.part->model_from_part;
    transforms.setTransform(transforms.getInstance(*draw.entity), ToFilament(stage_from_part));
    draw.bounds = {};
    draw.bounds.Add(draw.part->geometry->bounds, stage_from_part);
  }
}

void SurfaceSystem::ChooseCasters(const glm::dvec3& light_direction) {
  // The shadow map is spread over the casters, so a wide floor would leave little of it for the
  // rest. A level slab that nothing lies under has nothing to shade.
  const auto is_slab = [](const Draw& draw) {
    const glm::dvec3 size = draw.bounds.half_size();
    return size.y <= 1e-6 * size.x ||
           (draw.drawable->model == assets::UnitBox() && size.y < std::min(size.x, size.z) / 10);
  };
  double lowest_top = HUGE_VAL;
  for (const auto& [id, shown] : shown_) {
    for (const Draw& draw : shown.draws) lowest_top = std::min(lowest_top, draw.bounds.max.y);
  }
  filament::RenderableManager& renderables = stage_.engine->getRenderableManager();
  for (const auto& [id, shown] : shown_) {
    for (const Draw& draw : shown.draws) {
      const bool ground = light_direction.y < 0 && draw.bounds.max.y == lowest_top && is_slab(draw);
      // A shadow map knows no half shadow, and a solid one under glass looks worse than none.
      renderables.setCastShadows(renderables.getInstance(*draw.entity), !ground && !draw.blended);
    }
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
