#include "server/render/filament/sprite_table.h"

namespace scenecast::render {
namespace {

constexpr uint32_t kTexelsPerSprite = 3;
static_assert(sizeof(sim::Sprite) == size_t{16} * kTexelsPerSprite);

}  // namespace

SpriteTable::SpriteTable(Engine& engine)
    : reservation_(engine.Reserve(1)), texture_(engine, 2048 * kTexelsPerSprite) {}

void SpriteTable::Update(const batch::ItemStore::Clouds& clouds) {
  size_t texels = 0;
  for (const auto& entry : clouds)
    texels += kTexelsPerSprite * entry.second.emitter->cloud->sprites.size();
  auto earlier = std::exchange(uploaded_, {});
  if (texels > texture_.capacity()) {
    texture_.Allocate(texels + texels / 4);
    earlier.clear();
  }
  for (const auto& [slot, cloud] : clouds) {
    uploaded_[cloud.first_sprite] = cloud.emitter->cloud_number;
    if (earlier[cloud.first_sprite] == cloud.emitter->cloud_number) continue;
    texture_.Write(size_t{kTexelsPerSprite} * cloud.first_sprite,
                   std::as_bytes(std::span(cloud.emitter->cloud->sprites)));
  }
}

}  // namespace scenecast::render
