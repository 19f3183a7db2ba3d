// Plans what one camera sees of any scene, and draws the passes of that plan.
#pragma once

#include "server/render/filament/index_buffers.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/resident_scene.h"

namespace scenecast::render {

enum class Pass {
  // What identity.mat.in writes, for the opaque surfaces of group 0.
  kReceivers,
  kColor,
  // Only the light that surfaces give off.
  kGlow,
  // As the first, for all surfaces.
  kIdentity,
};

// What the colour pass of a plan is lit with, beside the lights in the scene's stage.
struct Lighting {
  // Of batch::Feature.
  uint32_t features = 0;
  LightTable table;
  // Null for none.
  const filament::Texture* shadows = nullptr;
  // The rotation of the surroundings.
  float radians = 0;
};

struct PassOptions {
  // What the first pass drew. The colour and glow passes need it if the plan projects.
  const filament::Texture* receivers = nullptr;
  // In pixels.
  glm::dvec2 jitter{0};
  // For the colour pass. Null for none.
  const scene::Post* post = nullptr;
  // Filament's post effects keep its alpha.
  bool transparent = false;
  bool hides_sky = false;
};

class ScenePass {
 public:
  explicit ScenePass(PassExecutor& executor);

  // Starts on the pictures of a scene that has just been synchronised.
  void Begin(ResidentScene& resident);

  // Plans what `view` sees, and uploads what that needs. It can be painted if the budget allowed
  // all that it was asked. Billboards face `camera`, which differs only for a shadow map.
  const batch::FramePlan& Prepare(const batch::CullView& camera, const batch::CullView& view,
                                  Lighting lighting, UploadBudget& budget);
  // Before painting, a shadow map may be narrowed to what the plan has.
  void Narrow(const batch::CullView& view) { view_ = view; }
  // Or the plan to what shows in a region.
  void Confine(const batch::Region& region);
  // Until the next plan, passes need be right only there.
  void Focus(const batch::Rectangle& rectangle) { focus_ = rectangle; }
  void Paint(Pass pass, const Viewport& viewport, const PassOptions& options = {});

  // What stands in for each image that has a feed. The others are black.
  using Feeds = std::map<const assets::Image*, assets::ImageRef>;
  Feeds& feeds() { return feeds_; }

  GpuTextures& textures() { return textures_; }
  const GpuTextures& textures() const { return textures_; }
  // With `idle`, no scene is resident, so all that can be made again is let go.
  void Trim(bool idle);

 private:
  GpuTextures::Ref TextureOf(const batch::DrawState& state, assets::MapSlot slot,
                             UploadBudget& budget);
  void UploadList();
  DrawPool::Request RequestFor(const batch::Draw& draw, Pass pass) const;
  // Keeps a pass within the focus. It may add requests.
  void Restrict(Pass pass, std::vector<DrawPool::Request>& requests) const;
  MaterialKey MaterialOf(const batch::Draw& draw, Pass pass) const;
  PassCamera PassCameraOf(Pass pass, const PassOptions& options) const;
  void SetCamera(filament::MaterialInstance& instance) const;
  void SetFog(filament::MaterialInstance& instance) const;
  void SetTables(const batch::Draw& draw, filament::MaterialInstance& instance) const;
  void SetLighting(const batch::DrawState& state, const PassOptions& options,
                   filament::MaterialInstance& instance) const;
  void SetMaps(const batch::DrawState& state, bool all, filament::MaterialInstance& instance);

  PassExecutor& executor_;
  GpuTextures textures_;
  GeometryHeaps heaps_;
  IndexBuffers indices_;
  DataTexture list_;
  // What it holds.
  std::vector<batch::ListEntry> listed_;
  // One texel of zeros.
  Engine::Owned<filament::Texture> no_receivers_;

  ResidentScene* resident_ = nullptr;
  Feeds feeds_;
  // Of the plan that was last prepared.
  batch::CullView camera_;
  batch::CullView view_;
  Lighting lighting_;
  uint32_t table_texel_ = 0;
  std::optional<scene::FrameFog> fog_;
  batch::FramePlan plan_;
  bool list_is_stale_ = false;
  std::optional<batch::Rectangle> focus_;
};

}  // namespace scenecast::render
