// Plans the frames of any scene, and sets Filament up to draw them.
#pragma once

#include "server/render/draw_pool.h"
#include "server/render/geometry_heap.h"
#include "server/render/index_buffers.h"
#include "server/render/resident_scene.h"

namespace scenecast::render {

enum class Pass {
  // What identity.mat.in writes, for the opaque surfaces of group 0.
  kReceivers,
  kColor,
  // The same, for all surfaces.
  kIdentity,
};

class Painter {
 public:
  explicit Painter(Engine& engine);

  // Plans a frame of a scene that has just been synchronised, and uploads what it needs. The frame
  // can be painted if the budget allowed all that it was asked.
  const batch::FramePlan& Prepare(ResidentScene& resident, const scene::Viewpoint& viewpoint,
                                  image::Size size, UploadBudget& budget);

  // Calls `begin`, which begins a frame of Filament's, and then `draw`, while one pass of that
  // frame is in the stage's scene. For the colour pass of a plan that projects, `receivers` holds
  // what the first pass drew.
  void Paint(Pass pass, const filament::Texture* receivers, const std::function<void()>& begin,
             const std::function<void()>& draw);

  GpuTextures& textures() { return textures_; }
  const GpuTextures& textures() const { return textures_; }
  // With `idle`, no scene is resident, so all that can be made again is let go.
  void Trim(bool idle);

 private:
  void UploadList();
  std::string MaterialOf(const batch::Draw& draw, Pass pass) const;
  void SetCamera(filament::MaterialInstance& instance) const;
  void SetTables(const batch::Draw& draw, filament::MaterialInstance& instance) const;
  void SetMaps(const batch::DrawState& state, Pass pass, filament::MaterialInstance& instance);

  Engine& engine_;
  GpuTextures textures_;
  GeometryHeaps heaps_;
  IndexBuffers indices_;
  DataTexture list_;
  // What it holds.
  std::vector<batch::ListEntry> listed_;
  DrawPool pool_;

  // Of the frame that was last prepared.
  ResidentScene* resident_ = nullptr;
  batch::Outlook outlook_;
  std::optional<scene::FrameFog> fog_;
  batch::FramePlan plan_;
};

}  // namespace scenecast::render
