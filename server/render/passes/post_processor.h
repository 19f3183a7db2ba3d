// The post effects that follow tone mapping, and the averaging of jittered pictures.
#pragma once

#include "server/render/filament/gpu_textures.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/passes/tone_mapping.h"
#include "server/replica/shot.h"

namespace scenecast::render {

// What one camera of a view showed last.
struct History {
  // Null at first.
  TargetRef picture;
  scene::Viewpoint viewpoint;
  size_t frames = 0;
};

// In pixels. Together they cover one evenly.
inline constexpr size_t kJitters = 8;
glm::dvec2 JitterOf(size_t number, size_t count = kJitters);

// A pass over the picture costs a software rasteriser much, so the commonest effects avoid one.
struct PostRoute {
  // What is left for passes.
  scene::Post rest;
  std::optional<ToneMapping> tone_mapping;
  // On the processor, once the picture is read back.
  bool fxaa = false;
};
PostRoute RouteOf(const scene::Post& post, bool transparent, bool gpu_path);

class PostProcessor {
 public:
  PostProcessor(PassExecutor& executor, GpuTextures& textures)
      : executor_(executor), textures_(textures) {}

  // The mean of `count` pictures of one state, from that of the others, which is null for none. A
  // sample counts for no more light than `brightest`.
  TargetRef Average(const TargetRef& others, const Target& next, size_t count, float brightest);
  // `depth` is the receivers of `next`.
  TargetRef Continue(const History& history, const Target& next, const scene::Viewpoint& viewpoint,
                     const Target& depth);

  TargetRef Fxaa(const Target& picture);
  // `deviation` is in pixels. The result is opaque.
  TargetRef Blur(TargetRef source, float deviation);

  // `emissive` is null with no glow, and `depth` if no effect reads it. The result has bytes of
  // sRGB, multiplied by alpha in linear light if it has no background.
  TargetRef Finish(TargetRef picture, const scene::Post& post, const TargetRef& emissive,
                   const TargetRef& depth, uint64_t tick);

 private:
  TargetRef Accumulate(const Target& next, const Target& history, float share, float brightest,
                       const std::function<void(MaterialParameters&)>& set_motion);
  TargetRef Grade(const TargetRef& color, const scene::Post& post, const TargetRef& emissive,
                  uint32_t features, uint64_t tick);

  PassExecutor& executor_;
  GpuTextures& textures_;
};

}  // namespace scenecast::render
