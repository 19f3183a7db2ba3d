// The post effects that Filament lacks, and temporal anti-aliasing, since its own would need a
// camera that leaves the origin.
#pragma once

#include "server/render/filament/gpu_textures.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/passes/tone_mapping.h"
#include "server/replica/shot.h"

namespace scenecast::render {

// A picture on its way.
struct ColorTarget {
  TargetRef target;
  // Sampling it gives sRGB levels, and not linear light.
  bool encoded = false;
};

// What one camera of a view showed last.
struct History {
  // Null at first.
  TargetRef picture;
  scene::Viewpoint viewpoint;
  size_t frames = 0;
};

// In pixels. Together they cover one evenly.
inline constexpr size_t kJitters = 8;
glm::dvec2 JitterOf(size_t number);

// Whether any is on, of Filament's or ours.
bool HasEffects(const scene::Post& post);

// Filament's effects cost a software rasteriser two more passes over the picture. So the commonest
// are done in other ways, if no other of Filament's is on.
struct PostRoute {
  // What is left for Filament and the PostProcessor.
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

  // The mean of `count` pictures of one state, from that of the others, which is null for none.
  TargetRef Average(const TargetRef& others, const ColorTarget& next, size_t count);
  // `depth` is the receivers of `next`.
  TargetRef Continue(const History& history, const ColorTarget& next,
                     const scene::Viewpoint& viewpoint, const Target& depth);

  TargetRef ToneMap(const Target& light, const ToneMapping& mapping);
  // `light` is encoded, and lies over black.
  TargetRef Matte(const Target& light, const Target& cover);

  // `emissive` is null with no glow, and `depth` if no effect reads it. The result has bytes of
  // sRGB, multiplied by alpha in linear light if it is `transparent`.
  ColorTarget Finish(ColorTarget color, const scene::Post& post, const TargetRef& emissive,
                     const TargetRef& depth, bool transparent, uint64_t tick);

 private:
  TargetRef Accumulate(const ColorTarget& next, const Target& history, float share,
                       const std::function<void(MaterialParameters&)>& set_motion);
  TargetRef Blur(TargetRef source, float deviation);
  TargetRef Grade(const ColorTarget& color, const scene::Post& post, const TargetRef& emissive,
                  uint32_t features, uint64_t tick);

  PassExecutor& executor_;
  GpuTextures& textures_;
};

}  // namespace scenecast::render
