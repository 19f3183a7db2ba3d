// Lets the views that have the same shot of a scene use one render.
#pragma once

#include "server/render/renderer.h"

namespace scenecast::stream {

struct Drawn {
  // Whoever holds this holds that too.
  const scene::Scene* scene = nullptr;
  std::shared_ptr<const scene::Shot> shot;
  render::Picture picture;
  Instant::duration render_time{};
  std::string viewer;
};

// For the render thread. It keeps no picture itself, and knows those that views still hold.
class SharedPictures {
 public:
  // One that includes `position`, or if nothing moves in it that revision at `tick_at_rest`. With
  // `settled` it has nothing of earlier frames. Null if there is none.
  std::shared_ptr<const Drawn> Find(const scene::Scene& scene, const scene::Shot& shot,
                                    const scene::Position& position, uint64_t tick_at_rest,
                                    bool settled, const std::string& viewer);
  // Null if its uploads need another attempt.
  std::shared_ptr<const Drawn> Draw(render::Renderer& renderer,
                                    const std::shared_ptr<scene::Scene>& scene,
                                    const std::shared_ptr<const scene::Shot>& shot,
                                    const render::RenderOptions& options);

 private:
  // The newest is last.
  std::vector<std::weak_ptr<const Drawn>> pictures_;
};

}  // namespace scenecast::stream
