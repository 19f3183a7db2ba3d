// Draws the cameras of one state of a scene, with their probes, camera textures, shadows and post
// effects.
#pragma once

#include "server/render/detail.h"
#include "server/render/passes/occluder_maps.h"
#include "server/render/passes/picture_passes.h"
#include "server/render/passes/render_resources.h"
#include "server/render/passes/view_image.h"

namespace scenecast::render {

// It lasts for one attempt at a frame. Each call fails if the budget did not allow all that it was
// asked.
class FrameRenderer {
 public:
  struct Effort {
    scene::Quality quality{};
    Detail detail;
    // Levels of detail are built even if this frame is exact.
    bool wants_lods = false;
    // It may be reduced to one sample in a pixel, two blended layers and a coarse shadow on the
    // floor.
    bool quick = false;
  };

  FrameRenderer(RenderResources& resources, ResidentScene& resident, const Effort& effort,
                UploadBudget& budget);

  // First.
  bool CaptureProbes(bool still);
  std::optional<CameraImage> Draw(const CameraRequest& request);

  const DrawStats& draw_stats() const { return draw_stats_; }

 private:
  batch::CullView CullViewOf(const scene::Viewpoint& viewpoint, image::Size size) const;
  // Lights a camera's picture, and has the scene pass plan it. With `for_probe` it is a rough one.
  const batch::FramePlan* SetUp(const batch::CullView& view, const glm::dquat& camera_rotation,
                                bool for_probe);
  // Draws a set of the maps, and has the scene pass plan the picture again with them.
  void Occlude(OccluderMaps& occluders, size_t set);
  // What a camera's effects come to in this frame.
  scene::Post PostOf(const FaceRequest& request, bool traced);
  bool DrawFeeds(const CameraRequest& request);
  std::optional<CameraImage> DrawCamera(const CameraRequest& request);
  std::optional<ViewImage> DrawFace(const FaceRequest& request);

  // Draws the picture that is set up: only what its cached frame lacks, if it can.
  ViewTargets DrawChanges(const PicturePasses::Job& job);

  RenderResources& resources_;
  ResidentScene& resident_;
  const Effort effort_{};
  UploadBudget& budget_;
  const batch::SceneLights lights_{};
  const std::vector<PlacedProbe> probes_{};
  // Of the picture that was last set up.
  FrameSetup setup_;
  Lighting lighting_;
  DrawStats draw_stats_;
};

}  // namespace scenecast::render
