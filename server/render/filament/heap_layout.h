// How a geometry lies in a heap: its vertices, then their extras, then its indices. pull.glsl and
// deform.glsl are the other half.
#pragma once

#include "server/batch/frame_plan.h"
#include "server/render/filament/data_texture.h"

namespace scenecast::render {

// It gathers texels that follow one another into one upload.
class HeapWriter {
 public:
  explicit HeapWriter(DataTexture& texture) : texture_(texture) {}
  HeapWriter(const HeapWriter&) = delete;
  ~HeapWriter() { Flush(); }

  // `base` is the geometry's first texel.
  static batch::GeometryAddress AddressOf(const assets::Geometry& geometry, size_t base);
  // Each writes those from `first` to the one before `end`. Four indices are one texel.
  void WriteVertices(const assets::Geometry& geometry, size_t base, size_t first, size_t end);
  void WriteIndexTexels(const assets::Geometry& geometry, size_t base, size_t first, size_t end);

 private:
  void Seek(size_t texel);
  void Flush();

  DataTexture& texture_;
  size_t first_ = 0;
  std::vector<glm::uvec4> texels_;
};

}  // namespace scenecast::render
