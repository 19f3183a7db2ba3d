// Textures to draw into, kept for a few recent sizes. Views share them, since each frame is read
// back before the next is drawn.
#pragma once

#include <list>

#include <filament/RenderTarget.h>
#include <filament/Texture.h>

#include "image/bitmap.h"
#include "server/render/engine.h"

namespace scenecast::render {

class RenderTargets {
 public:
  explicit RenderTargets(Engine& engine) : engine_(engine) {}

  // It lasts through one more call, so that one pass can read what another drew.
  filament::RenderTarget* Get(image::Size size, filament::Texture::InternalFormat format);
  void Clear() { targets_.clear(); }

 private:
  struct Target {
    image::Size size;
    filament::Texture::InternalFormat format;
    Engine::Owned<filament::Texture> color;
    Engine::Owned<filament::Texture> depth;
    Engine::Owned<filament::RenderTarget> target;
  };

  Engine& engine_;
  // The latest used comes first.
  std::list<Target> targets_;
};

}  // namespace scenecast::render
