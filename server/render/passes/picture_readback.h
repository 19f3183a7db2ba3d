// The end of a frame: it puts the panes together, reads them back, and makes the picture.
#pragma once

#include "server/render/passes/cpu_compositor.h"
#include "server/render/passes/render_resources.h"
#include "server/render/renderer.h"

namespace scenecast::render {

class PictureReadback final : public PendingPicture {
 public:
  struct Parts {
    // All but what Finish brings.
    Picture picture;
    std::shared_ptr<const scene::Shot> shot;
    // One for each pane.
    std::vector<CameraImage> images;
    // When its planning began.
    Instant start;
    // Called by a Finish that succeeds.
    std::function<void(const std::shared_ptr<Picture>&, Seconds)> on_finished;
  };

  PictureReadback(RenderResources& resources, const ResidentScene& resident,
                  const RenderOptions& options, Parts parts);
  ~PictureReadback() override;

  std::shared_ptr<const Picture> picture() const override { return picture_; }
  bool ready() const override;
  absl::Status Finish() override;
  Seconds time() const override { return time_; }

  // Channels, highlights and colliders are worked out from the scene, so that must not change or go
  // before Finish. Null for any other picture, and once it is finished.
  const ResidentScene* needed_scene() const { return resident_; }

 private:
  bool SuitsGpu() const;
  void StartOnGpu(bool video);
  void CompositeOnCpu();

  RenderResources& resources_;
  const ResidentScene* resident_ = nullptr;
  const v1::Channels channels_;
  std::shared_ptr<const FlowOrigin> flow_origin_;
  const bool transparent_{};
  Parts parts_;
  const std::shared_ptr<Picture> picture_;
  std::vector<overlay::PlacedPanel> overlays_;
  bool on_gpu_ = false;
  // For each pane, one for each face.
  std::vector<std::vector<Readback>> pixels_;
  // Invalid once it is finished.
  std::future<ReadbackRing::Result> result_;
  absl::Status status_;
  Seconds time_{};
};

}  // namespace scenecast::render
