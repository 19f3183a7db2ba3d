// The post effects that Filament has.
#pragma once

#include <list>

#include <filament/ColorGrading.h>

#include "server/components/cameras/post.h"
#include "server/render/filament/engine.h"

namespace scenecast::render {

// With none of them, a picture takes the direct path: straight into an sRGB target, with exact
// colours at half the cost. Otherwise its target holds plain bytes, which Filament encodes.
bool NeedsFilamentPost(const scene::Post& post);

class FilamentPost {
 public:
  explicit FilamentPost(Engine& engine) : engine_(engine) {}

  // It sets them all, so a default `post` turns them off.
  void Apply(const scene::Post& post, bool transparent, filament::View& view);

 private:
  filament::ColorGrading* TableOf(const scene::Post::Grading& grading);

  Engine& engine_;
  // The latest used comes first.
  std::list<std::pair<scene::Post::Grading, Engine::Owned<filament::ColorGrading>>> tables_;
};

}  // namespace scenecast::render
