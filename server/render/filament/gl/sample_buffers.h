// Multisampled attachments for a render target. Filament's own come only with its post effects,
// which shift colours. So these take the place of the target's textures, in the framebuffer that it
// made.
#pragma once

#include "image/bitmap.h"
#include "server/render/filament/engine.h"

namespace scenecast::render {

class SampleBuffers {
 public:
  // They are resolved into these two, which must outlive them.
  SampleBuffers(Engine& engine, const filament::Texture& color, const filament::Texture& depth,
                int samples);
  SampleBuffers(const SampleBuffers&) = delete;
  ~SampleBuffers();

  bool attached() const { return attached_; }
  // Call it straight after a pass has drawn into the target, which leaves its framebuffer bound.
  void Attach();
  void Resolve(bool depth) const;

 private:
  Engine& engine_;
  // The colour's, and the depth's.
  const std::array<const filament::Texture*, 2> resolved_;
  const image::Size size_;
  const int samples_;
  const bool half_floats_;
  const Engine::Reservation memory_;
  // OpenGL's, for the driver thread.
  const std::shared_ptr<std::array<uint32_t, 2>> names_ =
      std::make_shared<std::array<uint32_t, 2>>();
  bool attached_ = false;
};

}  // namespace scenecast::render
