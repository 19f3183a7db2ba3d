// An array of 16-byte texels for shaders to fetch from, laid out in the rows of a texture.
#pragma once

#include <span>

#include <filament/Texture.h>

#include "server/render/filament/engine.h"

namespace scenecast::render {

inline constexpr size_t kTexelBytes = 16;

class DataTexture {
 public:
  // Shaders know the width too.
  DataTexture(Engine& engine, uint32_t width) : engine_(engine), width_(width) {}

  size_t capacity() const { return size_t{width_} * rows_; }
  // Makes room for at least one texel, and for `texels`. What it held is lost.
  void Allocate(size_t texels);
  // `bytes` is whole texels, and is copied.
  void Write(size_t first_texel, std::span<const std::byte> bytes);

  // Null until it is allocated.
  const filament::Texture* get() const { return texture_.get(); }

 private:
  Engine& engine_;
  const uint32_t width_{};
  uint32_t rows_ = 0;
  Engine::Owned<filament::Texture> texture_;
};

}  // namespace scenecast::render
