// Draws the colour pass of a plan whose blended surfaces overlap or refract, by depth peeling.
//
// After the opaque surfaces, each round finds the farthest surface that is left at each pixel, and
// draws what lies up to it. Glass reads a copy of the picture as it was before its round.
#pragma once

#include "server/render/passes/scene_pass.h"

namespace scenecast::render {

class BlendedLayers {
 public:
  // A pixel that has more gets its nearest in order, and the rest as their items are sorted.
  static constexpr size_t kMostLayers = 32;

  BlendedLayers(PassExecutor& executor, ScenePass& scene_pass)
      : executor_(executor), scene_pass_(scene_pass) {}

  struct Job {
    // As the scene pass has prepared it, with layered draws.
    const batch::FramePlan& plan;
    const scene::Camera& lens;
    const Target& target;
    glm::vec4 clear;
    PassOptions options;
    // Only the nearest surface is put in order, and nothing waits for the device.
    bool quick = false;
    bool sky = false;
  };
  // Returns whether every pixel is known to be in order.
  bool Draw(const Job& job);

  void Trim() { behind_ = nullptr; }

 private:
  // Bounds that start where those of `behind` end, or with null at the opaque surfaces.
  TargetRef StartLayer(const Job& job, const TargetRef& behind, float near_end);
  // Ends `layer` as LayerOptions::least_cover says.
  void EndLayer(const Job& job, const Target& behind, const Target& layer,
                std::optional<float> least_cover);
  void DrawLayer(const Job& job, const Target& bounds, bool last);
  // Returns false if the layers ran out first. `drawn` is the bounds of the last that was drawn.
  bool PeelFromBehind(const Job& job, TargetRef& drawn);
  void CopyBehind(const Job& job, const Target& source, uint32_t layer);

  PassExecutor& executor_;
  ScenePass& scene_pass_;
  // As refraction.glsl reads it.
  Engine::Owned<Texture> behind_;
};

}  // namespace scenecast::render
