// Textures to draw into, kept for a few recent sizes. Views share them, since the device reads each
// frame out before it draws the next.
#pragma once

#include <list>

#include <filament/RenderTarget.h>
#include <filament/Texture.h>

#include "image/bitmap.h"
#include "server/render/filament/engine.h"
#include "server/render/filament/gl/sample_buffers.h"

namespace scenecast::render {

using filament::RenderTarget;
using filament::Texture;
using Format = Texture::InternalFormat;

// Of one layer, unless `sampler` says otherwise.
Engine::Owned<filament::Texture> NewAttachment(
    Engine& engine, image::Size size, Format format,
    filament::Texture::Sampler sampler = filament::Texture::Sampler::SAMPLER_2D,
    uint32_t layers = 1, uint8_t levels = 1);

// Draws into one level of one layer or face. `depth` may be null.
Engine::Owned<filament::RenderTarget> NewRenderTarget(Engine& engine, filament::Texture* color,
                                                      filament::Texture* depth, uint32_t layer = 0,
                                                      uint8_t level = 0);

// One texel of zeros, for a sampler that a draw has no use for.
Engine::Owned<Texture> NewBlankTexture(Engine& engine);

struct Target {
  image::Size size;
  Engine::Owned<filament::Texture> color;
  // Null for one that only filters draw into.
  Engine::Owned<filament::Texture> depth;
  // With more than 1, passes draw into the buffers, and the textures get their result only when it
  // is resolved.
  uint8_t samples = 1;
  std::unique_ptr<SampleBuffers> sample_buffers;
  Engine::Owned<filament::RenderTarget> target;
  // OpenGL's name for that, on the driver thread. Null until PassExecutor::DrawIntoBoth needs it.
  mutable std::shared_ptr<uint32_t> framebuffer{};

  void ResolveColor() const {
    if (samples > 1) sample_buffers->Resolve(/*depth=*/false);
  }
  void ResolveDepth() const {
    if (samples > 1) sample_buffers->Resolve(/*depth=*/true);
  }
};

using TargetRef = std::shared_ptr<const Target>;

inline const filament::Texture* TextureOf(const TargetRef& target) {
  return target == nullptr ? nullptr : target->color.get();
}

class RenderTargets {
 public:
  explicit RenderTargets(Engine& engine) : engine_(engine) {}

  // One that nobody holds. For several samples, use PassExecutor::TakeMultisampled.
  TargetRef Take(image::Size size, Format format, bool with_depth = false, uint8_t samples = 1);
  // Lets go of those that nobody holds.
  void Clear() {
    targets_.remove_if([](const TargetRef& target) { return target.use_count() == 1; });
  }

 private:
  Engine& engine_;
  // The latest taken comes first.
  std::list<TargetRef> targets_;
};

}  // namespace scenecast::render
