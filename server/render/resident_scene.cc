#include "server/render/resident_scene.h"

namespace scenecast::render {
namespace {

using batch::SlotTable;

constexpr size_t kTexelsInAPage = size_t{SlotTable::kSlotsPerPage} * SlotTable::kTexelsPerSlot;
// As many as slots of 24 bits need, and as many rows as OpenGL 4.1 promises.
constexpr size_t kMostPages = 16384;

}  // namespace

ResidentScene::ResidentScene(Engine& engine, std::shared_ptr<SceneFeed> source,
                             GpuTextures& textures)
    : source_(std::move(source)),
      take_changes_(source_->Follow()),
      replica_(source_->assets()),
      history_(source_->limits()),
      batcher_(replica_),
      filament_scene_{engine, engine.Own(engine->createScene())},
      reservation_(engine.Reserve(7)),
      slots_(engine, kTexelsInAPage),
      sprites_(engine),
      lights_(filament_scene_, textures),
      sky_(engine),
      atlas_(engine),
      shadows_(engine, replica_, items()) {}

size_t ResidentScene::Sync(const std::shared_ptr<const scene::Shot>& shot) {
  const scene::Position before = replica_.position();
  scene::Delta delta = take_changes_();
  history_.Note(replica_, delta, /*keep=*/source_->observed(), SteadyNow());
  const scene::Replica::Changes changes = replica_.Update(std::move(delta), shot);
  batcher_.Update(changes);
  sprites_.Update(items().clouds());
  const bool follows_clock = !replica_.particles().empty() || !replica_.trails().empty() ||
                             replica_.settings().wind.frequency > 0 ||
                             items().palette().has_shaders();
  const scene::Position& now = replica_.position();
  if (now.revision != before.revision || (now.tick != before.tick && follows_clock) ||
      !changes.nodes.empty() || !changes.materials.empty())
    ++version_;
  return changes.nodes.size() + changes.removed_nodes.size();
}

void ResidentScene::SwitchShot(const std::shared_ptr<const scene::Shot>& shot) {
  const scene::Replica::Changes changes = replica_.Update(shot);
  if (changes.nodes.empty() && changes.materials.empty()) return;
  batcher_.Update(changes);
  sprites_.Update(items().clouds());
  ++version_;
}

std::shared_ptr<const batch::ItemPoses> ResidentScene::ItemPoses() {
  std::shared_ptr<const batch::ItemPoses> poses = item_poses_.lock();
  if (std::exchange(posed_at_, items().changes().end()) != items().changes().end() ||
      poses == nullptr)
    item_poses_ = poses = std::make_shared<const batch::ItemPoses>(batch::ItemPoses::Of(batcher_));
  return poses;
}

batch::RayTracer& ResidentScene::UseRayTracer() {
  traced_at_ = SteadyNow();
  return ray_tracer_ ? *ray_tracer_ : ray_tracer_.emplace(batcher_);
}

void ResidentScene::Trim(Instant now) {
  history_.Trim(now);
  if (now > traced_at_ + std::chrono::minutes(1)) ray_tracer_.reset();
}

std::shared_ptr<SceneFeed> ResidentScene::FeedAt(uint64_t moment) {
  std::shared_ptr<HistoryFeed> feed = history_feed_.lock();
  if (feed == nullptr) history_feed_ = feed = std::make_shared<HistoryFeed>(source_);
  return feed->Seek(replica_, history_, moment) ? feed : nullptr;
}

bool ResidentScene::Face(const scene::Viewpoint& camera) {
  const bool trails_show = batcher_.FaceTrails(camera.position);
  batcher_.Cut(camera.lens.sections);
  shadow_images_.Update(batcher_.store(), camera.lens.layer_mask);
  SlotTable& table = batcher_.store().table();
  const bool grows = table.pages() * kTexelsInAPage > slots_.capacity();
  if (grows)
    slots_.Allocate(std::min(table.pages() + table.pages() / 8, kMostPages) * kTexelsInAPage);
  for (const SlotTable::Run& run : table.TakeChanges(/*everything=*/grows)) {
    slots_.Write(size_t{run.first} * SlotTable::kTexelsPerSlot, std::as_bytes(run.records));
  }
  return trails_show;
}

}  // namespace scenecast::render
