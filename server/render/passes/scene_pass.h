// Plans what one camera sees of any scene, and draws the passes of that plan.
#pragma once

#include "server/render/filament/index_buffers.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/passes/pass_options.h"
#include "server/render/resident_scene.h"
#include "server/replica/frame_fog.h"

namespace scenecast::render {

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
  // The colour pass, with the sides of each triangle in place of its area.
  void DrawWireframe(Viewport viewport, PassOptions options);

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
  PassCamera PassCameraOf(Pass pass, const PassOptions& options) const;
  void SetCover(const std::string& material, bool second, const PassOptions& options,
                MaterialParameters& parameters) const;
  void SetCamera(MaterialParameters& parameters) const;
  // `covers` is false to leave out what is no draw of the plan.
  void DrawPlan(Pass pass, const Viewport& viewport, const PassOptions& options, bool covers);
  void SetFog(const PassOptions& options, MaterialParameters& parameters) const;
  void SetTables(const batch::Draw& draw, MaterialParameters& parameters) const;
  void SetLighting(const batch::Draw& draw, const PassOptions& options,
                   MaterialParameters& parameters) const;
  void SetPictures(const batch::DrawState& state, const PassOptions& options,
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
  uint32_t section_texel_ = 0;
  std::optional<scene::FrameFog> fog_;
  batch::FramePlan plan_;
  bool list_is_stale_ = false;
  std::optional<batch::Rectangle> focus_;
};

}  // namespace scenecast::render
