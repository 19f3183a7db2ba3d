#include "server/render/passes/picture_readback.h"

#include "server/overlay/compositor.h"
#include "server/overlay/marks.h"
#include "server/render/passes/identities.h"

namespace scenecast::render {
namespace {

// What no pane covers is `blank`, which is one pixel.
template <typename Value>
void Paste(std::vector<Value> part, const scene::Pane& pane, image::Size size,
           std::initializer_list<Value> blank, std::vector<Value>& whole) {
  if (part.empty() || pane.size == size) {
    whole = std::move(part);
    return;
  }
  while (whole.size() < size.pixels() * blank.size()) whole.insert(whole.end(), blank);
  const size_t row = pane.size.width * blank.size();
  for (size_t y = 0; y < pane.size.height; ++y)
    std::copy_n(&part[y * row], row,
                &whole[((pane.corner.y + y) * size.width + pane.corner.x) * blank.size()]);
}

}  // namespace

PictureReadback::PictureReadback(RenderResources& resources, const ResidentScene& resident,
                                 const RenderOptions& options, Parts parts)
    : resources_(resources),
      extras_(options.extras),
      transparent_(options.transparent),
      parts_(std::move(parts)),
      picture_(std::make_shared<Picture>(std::move(parts_.picture))),
      overlays_(overlay::OverlaysOf(resident.replica(), parts_.shot,
                                    picture_->viewpoints[0].lens.layer_mask, options.viewer)),
      on_gpu_(SuitsGpu()),
      pixels_(parts_.images.size()) {
  if (parts_.images[0].targets.identities != nullptr || parts_.shot->authored.show_colliders())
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
  for (const ViewImage& image : parts_.images) panels += image.labels.size();
  return resources_.gpu_path && !transparent_ && !parts_.shot->has_highlights &&
         !parts_.shot->authored.show_colliders() && panels <= GpuCompositor::kMostPanels;
}

void PictureReadback::StartOnGpu(bool video) {
  GpuCompositor& compositor = resources_.compositor;
  const TargetRef whole =
      compositor.Composite(parts_.images, overlays_, parts_.shot->size, picture_->buttons);
  const TargetRef source = video ? compositor.ToNv12(whole) : whole;
  std::vector reads = {ReadbackRing::Into(*source, video ? picture_->nv12 : picture_->color.rgba)};
  for (size_t i = 0; i < pixels_.size() && extras_ != Extras::kNone; ++i)
    reads.push_back(
        ReadbackRing::Into(*parts_.images[i].targets.identities, pixels_[i].identities));
  result_ = resources_.readback.Start(std::move(reads));
}

bool PictureReadback::ready() const {
  return !result_.valid() || result_.wait_for(Seconds(0)) == std::future_status::ready;
}

void PictureReadback::CompositeOnCpu() {
  const scene::Shot& shot = *parts_.shot;
  for (size_t i = 0; i < pixels_.size(); ++i) {
    const ViewImage& image = parts_.images[i];
    const auto highlight = [&](image::Bitmap& pane) {
      if (shot.has_highlights)
        Highlight(resident_->replica(), resident_->batcher(), pixels_[i].identities, pane);
    };
    image::Bitmap color =
        FinishPane(image, pixels_[i], transparent_, resources_.typesetter, highlight);
    if (shot.authored.show_colliders())
      overlay::DrawColliders(resident_->replica(), picture_->viewpoints[i],
                             resident_->source().assets(), color);
    const uint8_t alpha = transparent_ ? 0 : 255;
    Paste<uint8_t>(std::move(color.rgba), image.pane, shot.size, {0, 0, 0, alpha},
                   picture_->color.rgba);
  }
  picture_->buttons = overlay::DrawPanels(overlays_, {}, resources_.typesetter, picture_->color);
}

absl::Status PictureReadback::Finish() {
  if (!result_.valid()) return status_;
  const ReadbackRing::Result result = result_.get();
  const Instant start = SteadyNow();
  status_ = result.status;
  if (status_.ok() && !on_gpu_) CompositeOnCpu();
  if (status_.ok() && extras_ != Extras::kNone) {
    std::vector<glm::vec2> identities;
    for (size_t i = 0; i < pixels_.size(); ++i)
      Paste(std::move(pixels_[i].identities), parts_.images[i].pane, parts_.shot->size,
            {glm::vec2(0)}, identities);
    ReadIdentities(identities, resident_->batcher(), extras_ == Extras::kDepthAndPartIds,
                   *picture_);
  }
  time_ = result.at - std::max(parts_.start, result.previous) + (SteadyNow() - start);
  if (status_.ok() && parts_.on_finished) parts_.on_finished(picture_, time_);
  resident_ = nullptr;
  overlays_ = {};
  parts_ = {};
  pixels_ = {};
  return status_;
}

}  // namespace scenecast::render
