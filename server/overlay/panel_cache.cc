#include "server/overlay/panel_cache.h"

namespace scenecast::overlay {
namespace {

// Past either, it starts again.
constexpr size_t kMostEntries = 256;
constexpr size_t kMostBytes = 64 << 20;

}  // namespace

PanelCache::Sprite PanelCache::Of(const PlacedPanel& placed, image::Size picture) {
  if (placed.opacity <= 0) return {};
  const PanelRasterizer rasterizer(placed, picture, typesetter_);
  const PanelRasterizer::Box extent = rasterizer.Extent();
  const glm::ivec2 size = extent.size();
  if (size.x == 0 || size.y == 0) return {.button = rasterizer.AsButton()};
  const glm::ivec2 whole = rasterizer.box().size();
  const glm::ivec2 from = extent.low - rasterizer.box().low;
  const Key key{placed.panel,
                placed.scale,
                placed.opacity,
                {whole.x, whole.y, from.x, from.y, size.x, size.y}};
  if (!entries_.contains(key) && (entries_.size() >= kMostEntries || bytes_ > kMostBytes)) {
    entries_.clear();
    bytes_ = 0;
  }
  Entry& entry = entries_[key];
  entry.used = true;
  if (entry.image == nullptr) {
    image::Bitmap bitmap{{static_cast<uint32_t>(size.x), static_cast<uint32_t>(size.y)}};
    bitmap.rgba.resize(4 * bitmap.size.pixels());
    rasterizer.Draw(bitmap, extent.low, {});
    bytes_ += bitmap.rgba.size();
    entry.image = std::make_shared<const assets::Image>(assets::Image{std::move(bitmap)});
  }
  return {entry.image, extent.low, rasterizer.AsButton()};
}

void PanelCache::Trim() {
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.used; });
  bytes_ = 0;
  for (auto& [key, entry] : entries_) {
    entry.used = false;
    bytes_ += entry.image->bitmap.rgba.size();
  }
}

}  // namespace scenecast::overlay
