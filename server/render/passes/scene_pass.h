// Plans what one camera sees of any scene, and draws the passes of that plan.
#pragma once

#include "server/render/filament/index_buffers.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/passes/tone_mapping.h"
#include "server/render/resident_scene.h"
#include "server/replica/frame_fog.h"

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
  const Texture* shadows = nullptr;
  // The rotation of the surroundings.
  float radians = 0;
};

struct PassOptions {
  // What the first pass drew. The colour and glow passes need it if the plan projects.
  const Texture* receivers = nullptr;
  // In pixels.
  glm::dvec2 jitter{0};
  // For the colour pass. Null for none.
  const scene::Post* post = nullptr;
  // Filament's post effects keep its alpha.
  bool transparent = false;
  bool hides_sky = false;
  // For the colour pass of a plan that blends nothing.
  std::optional<ToneMapping> tone_mapping;
};

class ScenePass {
 public:
  explicit ScenePass(PassExecutor& executor);

  // Starts on the pictures of a scene that has just been synchronised.
  void Begin(ResidentScene& resident);

  // Plans what `view` sees, and uploads what that needs. It can be drawn if the budget allowed
  // all that it was asked. Billboards face `camera`, which differs only for a shadow map.
  const batch::FramePlan& Prepare(const batch::CullView& camera, const batch::CullView& view,
                                  Lighting lighting, UploadBudget& budget);
  // Before it is drawn, the view may be narrowed to part of what was planned.
  void Narrow(const batch::CullView& view) { view_ = view; }
  // Or the plan to what shows in a region.
  void Confine(const batch::Region& region);
  // Until the next plan, passes need be right only there.
  void Focus(const batch::Rectangle& rectangle) { focus_ = rectangle; }
  void Draw(Pass pass, const Viewport& viewport, const PassOptions& options = {});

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
  MaterialKey MaterialOf(const batch::Draw& draw, Pass pass, const PassOptions& options) const;
  PassCamera PassCameraOf(Pass pass, const PassOptions& options) const;
  void SetCamera(MaterialParameters& parameters) const;
  void SetFog(MaterialParameters& parameters) const;
  void SetTables(const batch::Draw& draw, MaterialParameters& parameters) const;
  void SetLighting(const batch::DrawState& state, const PassOptions& options,
                   MaterialParameters& parameters) const;
  void SetMaps(const batch::DrawState& state, bool all, MaterialParameters& parameters);

  PassExecutor& executor_;
  GpuTextures textures_;
  GeometryHeaps heaps_;
  IndexBuffers indices_;
  DataTexture list_;
  // What it holds.
  std::vector<batch::ListEntry> listed_;
  Engine::Owned<Texture> no_receivers_;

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
