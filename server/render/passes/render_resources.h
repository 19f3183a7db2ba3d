// What all scenes are drawn with.
#pragma once

#include "server/batch/lod_cache.h"
#include "server/render/filament/gl/readback_ring.h"
#include "server/render/lens_map.h"
#include "server/render/passes/blended_layers.h"
#include "server/render/passes/fog_pass.h"
#include "server/render/passes/gpu_compositor.h"
#include "server/render/passes/post_processor.h"
#include "server/render/passes/scene_pass.h"
#include "server/render/settings.h"

namespace scenecast::render {

struct RenderResources {
  RenderResources(Engine& engine, ReadbackRing& ring, const RendererSettings& settings)
      : gpu_path(settings.path == FramePath::kAuto ? engine.device().gpu
                                                   : settings.path == FramePath::kGpu),
        readback(ring),
        lods(settings.limits.max_lod_memory_bytes),
        executor(engine) {}

  const bool gpu_path;
  ReadbackRing& readback;
  batch::LodCache lods;
  LensMaps lens_maps;
  PassExecutor executor;
  ScenePass scene_pass{executor};
  BlendedLayers blended_layers{executor, scene_pass};
  FogPass fog_pass{executor, scene_pass};
  PostProcessor post_processor{executor, scene_pass.textures()};
  overlay::Typesetter typesetter;
  GpuCompositor compositor{executor, scene_pass.textures(), typesetter};
};

}  // namespace scenecast::render
