// The pictures of a scene that its views last drew, so that the next need only redraw what changed.
#pragma once

#include <memory>

#include "server/render/passes/frame_cache_key.h"

namespace scenecast::render {

// What is read back for one camera, in rows from the top, before labels and highlights. The last
// two are empty unless they are needed.
struct Negative {
  std::vector<uint8_t> rgba;
  std::vector<float> depth;
  std::vector<glm::vec2> identities;
};

struct CachedFrame {
  FrameCacheKey key;
  // The end of the scene's ChangeLog when it was drawn. Nothing until then.
  std::optional<uint64_t> drawn_at;
  Negative negative;
};

// Views hold the frames, and those in the same key share one.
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
