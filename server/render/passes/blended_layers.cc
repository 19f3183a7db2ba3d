#include "server/render/passes/blended_layers.h"

#include <bit>

#include "server/render/passes/draw_material.h"
#include "server/render/passes/hdr_effects.h"

namespace scenecast::render {
namespace {

// In the depth buffer, where the near plane is 1.
constexpr float kBeyondNearPlane = 2;

std::span<const batch::Draw> LayeredDrawsOf(const batch::FramePlan& plan) {
  return std::span(plan.draws)
      .subspan(plan.layered->first, plan.layered->end - plan.layered->first);
}

// Each round draws them all twice, so heavy ones get fewer.
size_t RoundsFor(std::span<const batch::Draw> draws) {
  constexpr uint64_t kMostVertices = 40'000'000;
  constexpr uint64_t kVerticesOfADraw = 4000;
  uint64_t vertices = 0;
  for (const batch::Draw& draw : draws)
    vertices += kVerticesOfADraw + uint64_t{draw.entries} * draw.span;
  return std::min(kMostVertices / vertices, BlendedLayers::kMostLayers);
}

// Half floats then hold the closeness of all that a camera sees.
float UnitDepthOf(const scene::Camera& lens) {
  return static_cast<float>(std::sqrt(lens.near * lens.far));
}

Viewport OverWhatIsIn(const Target& target) {
  return {target.target.get(), target.size, {0, 0}, std::nullopt};
}

// For the passes that follow that of the opaque surfaces.
PassOptions LaterOptions(const BlendedLayers::Job& job, size_t first_draw) {
  return {.receivers = job.options.receivers,
          .jitter = job.options.jitter,
          .tone_mapping = job.options.tone_mapping,
          .footprint = job.options.footprint,
          .first_draw = first_draw,
          .fog_is_background = job.options.fog_is_background,
          .lines = {.ghost_color = job.options.lines.ghost_color},
          .lit_fog = job.options.lit_fog};
}

PassOptions OptionsOfLayer(const BlendedLayers::Job& job, const Target& bounds) {
  const batch::LayeredDraws& layered = *job.plan.layered;
  PassOptions options = LaterOptions(job, layered.first);
  options.receivers = bounds.color.get();
  options.end_draw = layered.end;
  options.layer = {.bounds = bounds.color.get(),
                   .clipped = layered.overlap,
                   .multisampled = job.target.samples > 1,
                   .unit_depth = UnitDepthOf(job.lens),
                   .pixels = layered.pixels};
  return options;
}

}  // namespace

TargetRef BlendedLayers::StartLayer(const Job& job, const TargetRef& behind, float near_end) {
  const batch::LayeredDraws& layered = *job.plan.layered;
  const bool everywhere =
      behind == nullptr && (layered.refract || layered.end < job.plan.draws.size());
  TargetRef bounds =
      executor_.targets().Take(job.target.size, Format::RGBA32F, /*with_depth=*/true);
  executor_.Filter(
      {"layer_bounds"}, ViewportOf(*bounds),
      [&](MaterialParameters& parameters) {
        parameters.Set("planes", PlanesOf(job.lens));
        parameters.Set("first", behind == nullptr);
        parameters.Set("nearEnd", near_end);
        parameters.Set("source", behind == nullptr ? job.target.depth.get() : TextureOf(behind));
      },
      everywhere ? std::nullopt : std::optional(layered.pixels));
  return bounds;
}

void BlendedLayers::EndLayer(const Job& job, const Target& behind, const Target& layer,
                             std::optional<float> least_cover) {
  PassOptions options = OptionsOfLayer(job, behind);
  options.layer->least_cover = least_cover;
  scene_pass_.Draw(Pass::kLayerEnd, OverWhatIsIn(layer), options);
}

void BlendedLayers::CopyBehind(const Job& job, const Target& source, uint32_t layer) {
  Engine& engine = executor_.engine();
  const image::Size size = source.size;
  const uint8_t levels =
      job.plan.layered->blur ? std::bit_width(std::max(size.width, size.height)) : 1;
  if (behind_ == nullptr || behind_->getWidth() != size.width ||
      behind_->getHeight() != size.height || behind_->getLevels() != levels) {
    behind_ = nullptr;
    behind_ =
        NewAttachment(engine, size, Format::RGBA16F, Texture::Sampler::SAMPLER_2D_ARRAY, 2, levels);
  }
  executor_.Filter({"behind"}, {NewRenderTarget(engine, behind_.get(), nullptr, layer).get(), size},
                   [&](MaterialParameters& parameters) {
                     parameters.Set("unitDepth", layer == 0 ? 0 : UnitDepthOf(job.lens));
                     parameters.Set("sky", job.sky ? 1.0F : 0.0F);
                     parameters.Set("source", source.color.get());
                   });
  if (layer == 0 && levels > 1) behind_->generateMipmaps(*engine);
}

void BlendedLayers::DrawLayer(const Job& job, const Target& bounds, bool last) {
  PassOptions options = OptionsOfLayer(job, bounds);
  options.layer->last = last;
  if (job.plan.layered->refract) {
    job.target.ResolveColor();
    CopyBehind(job, job.target, 0);
    options.layer->behind = behind_.get();
  }
  scene_pass_.Draw(Pass::kColor, OverWhatIsIn(job.target), options);
}

bool BlendedLayers::PeelFromBehind(const Job& job, TargetRef& drawn) {
  const std::span draws = LayeredDrawsOf(job.plan);
  const bool multisampled = job.target.samples > 1;
  // Leaves and hair are many layers deep, and mostly solid. With several samples, what is solid at
  // a pixel's middle may not cover it.
  if (!multisampled && std::ranges::any_of(draws, [](const batch::Draw& draw) {
        return draw.state.premultiplied;
      })) {
    const TargetRef hidden = StartLayer(job, drawn, 0);
    EndLayer(job, *drawn, *hidden, 0.998F);
    drawn = hidden;
  }
  const bool all_end_layers =
      !multisampled && std::ranges::all_of(draws, [](const batch::Draw& draw) {
        return IsIn(Pass::kLayerEnd, draw, {});
      });
  for (size_t left = RoundsFor(draws); left > 0; --left) {
    const TargetRef layer = StartLayer(job, drawn, kBeyondNearPlane);
    const bool found = executor_.DrawsAny([&] { EndLayer(job, *drawn, *layer, std::nullopt); });
    if (found || !all_end_layers) DrawLayer(job, *layer, !found);
    if (!found) return true;
    drawn = layer;
  }
  return false;
}

bool BlendedLayers::Draw(const Job& job) {
  const batch::LayeredDraws& layered = *job.plan.layered;
  PassOptions options = job.options;
  options.end_draw = layered.first;
  scene_pass_.Draw(Pass::kColor, ViewportOf(job.target, job.clear), options);
  job.target.ResolveDepth();
  const TargetRef opaque = StartLayer(job, nullptr, 0);
  if (layered.refract) CopyBehind(job, *opaque, 1);

  TargetRef drawn = opaque;
  const bool in_order = !layered.overlap || (!job.quick && PeelFromBehind(job, drawn));
  if (!layered.overlap) DrawLayer(job, *opaque, /*last=*/true);
  if (!in_order) {
    const TargetRef rest = StartLayer(job, drawn, kBeyondNearPlane);
    EndLayer(job, *drawn, *rest, 0);
    DrawLayer(job, *rest, /*last=*/false);
    DrawLayer(job, *StartLayer(job, rest, kBeyondNearPlane), /*last=*/true);
  }
  if (layered.end < job.plan.draws.size()) {
    options = LaterOptions(job, layered.end);
    options.layer = {TextureOf(opaque)};
    scene_pass_.Draw(Pass::kColor, OverWhatIsIn(job.target), options);
  }
  return in_order;
}

}  // namespace scenecast::render
