#include "server/render/passes/picture_readback.h"

#include "server/overlay/compositor.h"
#include "server/overlay/marks.h"
#include "server/render/channel_reader.h"
#include "server/render/passes/highlight.h"
#include "server/replica/channels.h"

namespace scenecast::render {
namespace {

// What no pane covers is black, with that alpha.
void Paste(image::Bitmap part, const scene::Pane& pane, uint8_t alpha, image::Bitmap& whole) {
  if (pane.size == whole.size) {
    whole.rgba = std::move(part.rgba);
    return;
  }
  while (whole.rgba.size() < 4 * whole.size.pixels())
    whole.rgba.insert(whole.rgba.end(), {0, 0, 0, alpha});
  const size_t row = size_t{4} * pane.size.width;
  for (size_t y = 0; y < pane.size.height; ++y)
    std::copy_n(&part.rgba[y * row], row,
                &whole.rgba[4 * ((pane.corner.y + y) * whole.size.width + pane.corner.x)]);
}

}  // namespace

PictureReadback::PictureReadback(RenderResources& resources, const ResidentScene& resident,
                                 const RenderOptions& options, Parts parts)
    : resources_(resources),
      channels_(options.channels),
      flow_origin_(options.flow_origin),
      transparent_(options.transparent),
      parts_(std::move(parts)),
      picture_(std::make_shared<Picture>(std::move(parts_.picture))),
      overlays_(overlay::OverlaysOf(resident.replica(), parts_.shot,
                                    picture_->viewpoints[0].lens.layer_mask, options.viewer)),
      on_gpu_(SuitsGpu()),
      pixels_(parts_.images.size()) {
  if (scene::WantsAny(channels_) || parts_.shot->has_highlights ||
      parts_.shot->authored.show_colliders())
    resident_ = &resident;
  if (on_gpu_) {
    StartOnGpu(options.video);
    return;
  }
  std::vector<ReadbackRing::Read> reads;
  for (size_t i = 0; i < pixels_.size(); ++i)
    std::ranges::move(ReadsOf(parts_.images[i], pixels_[i]), std::back_inserter(reads));
  result_ = resources.readback.Start(std::move(reads));
}

PictureReadback::~PictureReadback() {
  if (result_.valid()) result_.wait();
}

bool PictureReadback::SuitsGpu() const {
  size_t panels = overlays_.size();
  for (const CameraImage& image : parts_.images) {
    if (image.lens != nullptr) return false;
    panels += image.faces[0].labels.size();
  }
  return resources_.gpu_path && !transparent_ && !parts_.shot->has_highlights &&
         !parts_.shot->authored.show_colliders() && panels <= GpuCompositor::kMostPanels;
}

void PictureReadback::StartOnGpu(bool video) {
  GpuCompositor& compositor = resources_.compositor;
  std::vector<ViewImage> panes;
  for (const CameraImage& image : parts_.images) panes.push_back(image.faces[0]);
  const TargetRef whole =
      compositor.Composite(panes, overlays_, parts_.shot->size, picture_->buttons);
  const TargetRef source = video ? compositor.ToNv12(whole) : whole;
  std::vector reads = {ReadbackRing::Into(*source, video ? picture_->nv12 : picture_->color.rgba)};
  for (size_t i = 0; i < pixels_.size(); ++i)
    std::ranges::move(ReadsOf(parts_.images[i], pixels_[i], /*color=*/false),
                      std::back_inserter(reads));
  result_ = resources_.readback.Start(std::move(reads));
}

bool PictureReadback::ready() const {
  return !result_.valid() || result_.wait_for(Seconds(0)) == std::future_status::ready;
}

void PictureReadback::CompositeOnCpu() {
  const scene::Shot& shot = *parts_.shot;
  FaceMarks marks;
  if (shot.has_highlights)
    marks.under_labels = [&](const Readback& pixels, image::Bitmap& face) {
      Highlight(resident_->replica(), resident_->batcher(), pixels.identities, face);
    };
  if (shot.authored.show_colliders())
    marks.on_top = [&](const ViewImage& image, image::Bitmap& face) {
      overlay::DrawColliders(resident_->replica(), image.viewpoint, resident_->source().assets(),
                             face);
    };
  for (size_t i = 0; i < pixels_.size(); ++i) {
    const CameraImage& image = parts_.images[i];
    Paste(FinishPane(image, pixels_[i], transparent_, resources_.typesetter, marks), image.pane,
          transparent_ ? 0 : 255, picture_->color);
  }
  picture_->buttons = overlay::DrawPanels(overlays_, {}, resources_.typesetter, picture_->color);
}

absl::Status PictureReadback::Finish() {
  if (!result_.valid()) return status_;
  const ReadbackRing::Result result = result_.get();
  const Instant start = SteadyNow();
  status_ = result.status;
  if (status_.ok() && !on_gpu_) CompositeOnCpu();
  if (status_.ok() && scene::WantsAny(channels_)) {
    std::vector<PaneSurfaces> panes;
    for (size_t i = 0; i < pixels_.size(); ++i) {
      const CameraImage& image = parts_.images[i];
      panes.push_back({image.pane, image.lens.get(), SurfacesOf(image, pixels_[i])});
    }
    ReadChannels(panes, resident_->batcher(), channels_, flow_origin_.get(), *picture_);
  }
  time_ = result.at - std::max(parts_.start, result.previous) + (SteadyNow() - start);
  if (status_.ok() && parts_.on_finished) parts_.on_finished(picture_, time_);
  resident_ = nullptr;
  flow_origin_ = nullptr;
  overlays_ = {};
  parts_ = {};
  pixels_ = {};
  return status_;
}

}  // namespace scenecast::render
