// Lets the views that have the same shot of a scene use one render.
#pragma once

#include "server/encode/stream_encoder.h"
#include "server/render/renderer.h"

namespace scenecast::worker {

struct Drawn {
  std::shared_ptr<const render::SceneFeed> scene;
  std::shared_ptr<const scene::Shot> shot;
  std::shared_ptr<const render::Picture> picture;
  std::string viewer;
  // It may be NV12.
  bool video_only = false;
  // The view that drew it sets this when it is finished.
  Seconds render_time{};

  mutable encode::PacketCache packets;
};

// For the render thread. It keeps no picture itself, and knows those that views still hold.
class SharedPictures {
 public:
  struct Found {
    // Null if there is none.
    std::shared_ptr<Drawn> drawn;
    // Null if it is finished.
    render::PendingRef pending;
  };

  // One that includes `position`, or if nothing moves in it that revision at `tick_at_rest`, and
  // that `options` could have given.
  Found Find(const render::SceneFeed& scene, const scene::Shot& shot,
             const scene::Position& position, uint64_t tick_at_rest,
             const render::RenderOptions& options);
  // None if its uploads need another attempt. `controller` is as for ChooseCameras.
  absl::StatusOr<Found> Draw(render::Renderer& renderer,
                             const std::shared_ptr<render::SceneFeed>& scene,
                             const std::shared_ptr<const scene::Shot>& shot,
                             const render::RenderOptions& options,
                             scene::CameraController* controller);

 private:
  struct Entry {
    std::weak_ptr<Drawn> drawn;
    std::weak_ptr<render::PendingPicture> pending;
  };

  // The newest is last.
  std::vector<Entry> pictures_;
};

}  // namespace scenecast::worker
