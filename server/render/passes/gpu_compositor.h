// Finishes a picture on the device, so that only what the encoder takes is read back.
#pragma once

#include "server/overlay/panel_cache.h"
#include "server/render/filament/gpu_textures.h"
#include "server/render/passes/view_image.h"

namespace scenecast::render {

class GpuCompositor {
 public:
  // Each takes a texture from the engine's pool. A picture with more is left to the processor.
  static constexpr size_t kMostPanels = 64;

  GpuCompositor(PassExecutor& executor, GpuTextures& textures, overlay::Typesetter& typesetter)
      : executor_(executor), textures_(textures), panels_(typesetter) {}

  // Scales the panes to their places, and lays their labels, their fades and the overlays on them.
  // The result is opaque. It adds the buttons that it drew.
  TargetRef Composite(std::span<const ViewImage> images,
                      std::span<const overlay::PlacedPanel> overlays, image::Size size,
                      std::vector<overlay::Button>& buttons);
  // As nv12.mat.in gives it.
  TargetRef ToNv12(const TargetRef& picture);

  void Trim() { panels_.Trim(); }

 private:
  PassExecutor& executor_;
  GpuTextures& textures_;
  overlay::PanelCache panels_;
};

}  // namespace scenecast::render
