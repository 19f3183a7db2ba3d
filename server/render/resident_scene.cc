#include "server/render/resident_scene.h"

#include "server/scene/viewpoint.h"

namespace scenecast::render {
namespace {

using batch::SlotTable;

constexpr size_t kTexelsInAPage = size_t{SlotTable::kSlotsPerPage} * SlotTable::kTexelsPerSlot;
// As many as slots of 24 bits need, and as many rows as OpenGL 4.1 promises.
constexpr size_t kMostPages = 16384;

}  // namespace

ResidentScene::ResidentScene(Engine& engine, std::shared_ptr<scene::Scene> source,
                             GpuTextures& textures)
    : source_(std::move(source)),
      take_changes_(source_->Follow()),
      replica_(source_->services().assets),
      batcher_(replica_),
      stage_{engine, engine.Own(engine->createScene())},
      reservation_(engine.Reserve(2)),
      slots_(engine, kTexelsInAPage),
      sprites_(engine),
      lights_(stage_, replica_, textures) {}

ResidentScene::Synced ResidentScene::Sync(const std::shared_ptr<const scene::Shot>& shot) {
  last_synced_ = source_->services().now();
  const scene::Replica::Changes changes = replica_.Update(take_changes_(), shot);
  batcher_.Update(changes);
  const scene::Viewpoint viewpoint =
      scene::ChooseViewpoint(replica_, *shot, [&] { return batcher_.FramedBounds(); });
  const bool trails_show = batcher_.FaceTrails(viewpoint.position);
  UploadSlots();
  sprites_.Update(pieces().clouds());
  lights_.Update(changes, viewpoint);
  return {viewpoint, changes.nodes.size() + changes.removed_nodes.size(),
          trails_show || replica_.moving()};
}

void ResidentScene::UploadSlots() {
  SlotTable& table = batcher_.store().table();
  const bool grows = table.pages() * kTexelsInAPage > slots_.capacity();
  if (grows)
    slots_.Allocate(std::min(table.pages() + table.pages() / 8, kMostPages) * kTexelsInAPage);
  for (const SlotTable::Run& run : table.TakeChanges(/*everything=*/grows)) {
    slots_.Write(size_t{run.first} * SlotTable::kTexelsPerSlot, std::as_bytes(run.records));
  }
}

}  // namespace scenecast::render
