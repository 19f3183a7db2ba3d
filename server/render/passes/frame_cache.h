// The pictures of a scene that its views last drew, so that the next need only redraw what changed.
#pragma once

#include <memory>

#include "server/render/passes/frame_cache_key.h"
#include "server/render/passes/post_processor.h"

namespace scenecast::render {

// What is drawn for one camera, before labels and highlights. All but the first are null unless
// they are needed.
struct ViewTargets {
  TargetRef color;
  // As Pass::kReceivers and Pass::kIdentity write them.
  TargetRef depth;
  TargetRef identities;
  // As the second writes it for a sensor.
  TargetRef surfaces;
};

struct CachedFrame {
  FrameCacheKey key;
  // The end of the scene's ChangeLog when it was drawn. Nothing until then.
  std::optional<uint64_t> drawn_at;
  ViewTargets targets;
};

// Views hold the frames, and those with the same key share one.
class FrameCache {
 public:
  // A new one if there is none.
  std::shared_ptr<CachedFrame> For(FrameCacheKey key) {
    std::erase_if(frames_, [](const auto& cached) { return cached.expired(); });
    for (const std::weak_ptr<CachedFrame>& known : frames_) {
      std::shared_ptr<CachedFrame> cached = known.lock();
      if (cached->key.bytes != key.bytes) continue;
      cached->key = std::move(key);
      return cached;
    }
    auto cached = std::make_shared<CachedFrame>(CachedFrame{std::move(key)});
    frames_.push_back(cached);
    return cached;
  }

 private:
  std::vector<std::weak_ptr<CachedFrame>> frames_;
};

}  // namespace scenecast::render
