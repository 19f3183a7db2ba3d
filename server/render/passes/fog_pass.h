// Lights and thickens one picture's fog, froxel by froxel, and adds that up along each column.
// Every surface then reads the sum at its own depth, whether it is opaque, blended or a particle.
#pragma once

#include "server/render/passes/frame_cache_key.h"
#include "server/render/passes/scene_pass.h"

namespace scenecast::render {

class FogPass {
 public:
  FogPass(PassExecutor& executor, ScenePass& scene_pass);

  // The scene pass has the picture's plan, and its shadow maps are drawn. `gain` is as for
  // SetFogFormula.
  LitFog Draw(const batch::FogPlan& plan, const FrameSetup& setup, ResidentScene& resident,
              float gain);

 private:
  struct Job;
  using SetUp = std::function<void(size_t, MaterialParameters&)>;

  // Draws each material over the first `slices` of a new target.
  TargetRef DrawSlices(const Job& job, uint32_t slices, std::span<const MaterialKey> materials,
                       const SetUp& set_up);
  TargetRef DrawLights(const Job& job);
  TargetRef DrawVolumes(const Job& job);
  // From what each froxel gives and takes, to the sums from the camera on.
  TargetRef AddUp(const Job& job, const TargetRef& froxels);

  PassExecutor& executor_;
  ScenePass& scene_pass_;
  // Two triangles for each slice.
  Engine::Owned<filament::IndexBuffer> quads_;
  Engine::Owned<Texture> blank_;
};

}  // namespace scenecast::render
