#include "server/render/resident_scene.h"

#include "server/scene/viewpoint.h"

namespace scenecast::render {
namespace {

// Within half of this of the origin, a float is good to a few hundredths of a millimetre.
constexpr double kOriginGrid = 512;

}  // namespace

ResidentScene::ResidentScene(Engine& engine, GpuAssets& gpu_assets,
                             std::shared_ptr<scene::Scene> source)
    : source_(std::move(source)),
      take_changes_(source_->Follow()),
      replica_(source_->services().assets),
      stage_{engine, gpu_assets, engine.Own(engine->createScene())},
      surfaces_(stage_, replica_),
      lights_(stage_, replica_) {}

ResidentScene::Synced ResidentScene::Sync(const std::shared_ptr<const scene::Shot>& shot) {
  last_synced_ = source_->services().now();
  scene::Replica::Changes changes = replica_.Update(take_changes_(), shot);
  const scene::Viewpoint viewpoint = scene::ChooseViewpoint(replica_, *shot);

  // The origin depends on this camera alone, so the picture depends on no earlier one.
  const glm::dvec3 origin = glm::round(viewpoint.position / kOriginGrid) * kOriginGrid;
  if (origin != stage_.origin) {
    stage_.origin = origin;
    changes.nodes.clear();
    for (const auto& entry : replica_.nodes()) changes.nodes.push_back(&entry.second);
  }
  // Filament orders its draws partly by when they were made, which must not depend on addresses.
  std::ranges::sort(changes.nodes, {}, &scene::Replica::Node::id);
  surfaces_.Update(changes);
  lights_.Update(changes, viewpoint);
  // The light is a node too, so with no change here the casters stand.
  const size_t nodes = changes.nodes.size() + changes.removed_nodes.size();
  const auto& direction = lights_.shadow_direction();
  if (direction && (nodes > 0 || !changes.materials.empty())) surfaces_.ChooseCasters(*direction);
  return {viewpoint, nodes};
}

}  // namespace scenecast::render
