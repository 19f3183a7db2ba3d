// Feeds the renderer a scene of its own process, for its warm-up and for benchmarks.
#pragma once

#include "server/render/scene_feed.h"
#include "server/scene/scene.h"

namespace scenecast::render {

class LocalFeed final : public SceneFeed {
 public:
  explicit LocalFeed(std::shared_ptr<scene::Scene> scene) : scene_(std::move(scene)) {}

  std::function<scene::Delta()> Follow() override { return scene_->Follow(); }
  assets::AssetCache& assets() const override { return scene_->services().assets; }
  const Limits& limits() const override { return scene_->services().limits; }
  uint64_t geometry_bytes() const override { return scene_->published().totals().geometry_bytes; }
  bool observed() const override { return scene_->published().viewed(); }
  bool open() const override { return scene_->status().ok(); }

 private:
  const std::shared_ptr<scene::Scene> scene_;
};

}  // namespace scenecast::render
