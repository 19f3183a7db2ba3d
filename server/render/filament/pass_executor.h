// Has Filament draw one pass at a time, each as a frame of its own.
#pragma once

#include <absl/functional/function_ref.h>
#include <filament/Renderer.h>
#include <filament/SwapChain.h>
#include <filament/View.h>
#include <glm/gtc/quaternion.hpp>

#include "server/components/cameras/post.h"
#include "server/render/filament/draw_pool.h"
#include "server/render/filament/render_target.h"
#include "server/render/filament/shaders/material_parameters.h"

namespace scenecast::render {

// Where a pass draws.
struct Viewport {
  filament::RenderTarget* target = nullptr;
  image::Size size;
  // From the bottom left.
  glm::uvec2 corner{0};
  // For the whole target. Without it, the colours stay.
  std::optional<glm::vec4> clear = glm::vec4(0);
};

inline Viewport ViewportOf(const Target& target, const glm::vec4& clear = glm::vec4(0)) {
  return {target.target.get(), target.size, {0, 0}, clear};
}

struct PassCamera {
  glm::dmat4 clip_from_camera{1};
  glm::dquat rotation{1, 0, 0, 0};
  double near = 0.1;
  double far = 1;
  // Null for no lights.
  filament::Scene* scene = nullptr;
  // Only what is emissive shows.
  bool glow = false;
  std::optional<scene::Post::Occlusion> occlusion;
};

class PassExecutor {
 public:
  explicit PassExecutor(Engine& engine);

  // `set_up` gets the number of each request, and its parameters.
  void Draw(const PassCamera& camera, const Viewport& viewport,
            std::span<const DrawPool::Request> requests,
            const std::function<void(size_t, MaterialParameters&)>& set_up);
  // Runs a material of screen.txt over the whole viewport, or `only` there.
  using SetUpFilter = std::function<void(MaterialParameters&)>;
  void Filter(const MaterialKey& material, const Viewport& viewport, const SetUpFilter& set_up,
              const std::optional<batch::Rectangle>& only = std::nullopt);
  // The same, into a target that nobody holds.
  TargetRef Filter(const MaterialKey& material, image::Size size, Format format,
                   const SetUpFilter& set_up);
  // One with a depth, that nobody holds.
  TargetRef TakeMultisampled(image::Size size, Format format, uint8_t samples);
  // What the passes of `draw` write to their second output goes to `second`, which starts as zeros.
  // Both have a depth, and one sample.
  void DrawIntoBoth(const Target& first, const Target& second, absl::FunctionRef<void()> draw);
  // Whether the passes of `draw` draw any fragment. It waits for the device.
  bool DrawsAny(absl::FunctionRef<void()> draw);

  // Of a target that has a depth. It clears that too.
  void ClearRectangle(const RenderTarget& target, const batch::Rectangle& rectangle,
                      const glm::vec4& color);

  Engine& engine() const { return engine_; }
  RenderTargets& targets() { return targets_; }
  // 0, 1 and 2.
  filament::IndexBuffer* triangle() const { return triangle_.get(); }
  // Lets go of all that can be made again.
  void Clear();

 private:
  void Aim(const PassCamera& camera, const Viewport& viewport);

  Engine& engine_;
  Engine::Owned<filament::SwapChain> swap_chain_;
  Engine::Owned<filament::Renderer> renderer_;
  OwnedEntity camera_entity_;
  filament::Camera* camera_;
  Engine::Owned<filament::Scene> unlit_;
  Engine::Owned<filament::View> view_;
  Engine::Owned<filament::IndexBuffer> triangle_;
  RenderTargets targets_;
  DrawPool pool_;
};

}  // namespace scenecast::render
