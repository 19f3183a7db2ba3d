// A scene in the benchmark's own process, with no transport in front of it.
#pragma once

#include <scenecast/edit.h>

#include "server/render/local_feed.h"
#include "server/replica/shot.h"
#include "server/scene/scene.h"

namespace scenecast::bench {

// The size of every frame that is timed.
inline constexpr image::Size kFrameSize{1280, 720};

// A renderer that has drawn it must go first, or be trimmed after Close.
class LocalScene {
 public:
  // With a store, it is durable.
  explicit LocalScene(store::Store* store = nullptr);
  LocalScene(const LocalScene&) = delete;

  // Apart from Commit, so that copying the edit is not timed.
  v1::CommitRequest Stamp(const Edit& edit);
  absl::Status Commit(const v1::CommitRequest& request) const {
    return scene_->Commit(request).status();
  }

  const std::shared_ptr<scene::Scene>& scene() const { return scene_; }
  const std::shared_ptr<render::SceneFeed>& feed() const { return feed_; }
  // Of the default camera.
  const std::shared_ptr<const scene::Shot>& shot() const { return shot_; }

 private:
  // What is kept for watches and undo has limits of its own, and is no part of a node's cost.
  const Limits limits_{.retained_revisions = 0, .undo_depth = 0};
  MemoryBudget memory_{limits_};
  store::BlobStore blobs_{limits_, memory_, SteadyNow};
  assets::AssetCache assets_{limits_, memory_, blobs_};
  std::shared_ptr<scene::Scene> scene_;
  const std::shared_ptr<render::SceneFeed> feed_ = std::make_shared<render::LocalFeed>(scene_);
  std::shared_ptr<const scene::Shot> shot_;
  std::string token_;
  uint64_t sequence_ = 0;
};

}  // namespace scenecast::bench
