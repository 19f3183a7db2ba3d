// Feeds the renderer a scene as it was a moment ago, for picks in earlier frames. The renderer
// keeps that as a second copy, so the live one only ever moves forward.
#pragma once

#include "server/render/scene_feed.h"
#include "server/replica/replica_history.h"

namespace scenecast::render {

// For the renderer's thread. It has no trails and no particles.
class HistoryFeed final : public SceneFeed {
 public:
  explicit HistoryFeed(std::shared_ptr<const SceneFeed> live) : live_(std::move(live)) {}

  // Goes to a moment of the live replica. False if that is forgotten.
  bool Seek(const scene::Replica& replica, const scene::ReplicaHistory& history, uint64_t moment);

  std::function<scene::Delta()> Follow() override;
  assets::AssetCache& assets() const override { return live_->assets(); }
  const Limits& limits() const override { return live_->limits(); }
  uint64_t geometry_bytes() const override { return live_->geometry_bytes(); }
  bool observed() const override { return false; }
  // It closes once its scene has no views, or nobody has picked in it for a minute.
  bool open() const override;

 private:
  const std::shared_ptr<const SceneFeed> live_;
  // 0 before the first Seek.
  uint64_t moment_ = 0;
  Instant last_used_;
  scene::RecordTable records_;
  // Since the renderer last took it.
  scene::Delta next_;
};

}  // namespace scenecast::render
