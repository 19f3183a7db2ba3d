#include "server/render/filament/filament_post.h"

#include <filament/Camera.h>
#include <filament/View.h>
#include <filament/Viewport.h>

namespace scenecast::render {
namespace {

using filament::ColorGrading;
using filament::View;
using scene::Post;

constexpr size_t kTablesKept = 16;

}  // namespace

bool NeedsFilamentPost(const Post& post) {
  return post.fxaa || post.msaa > 1 || post.focus || post.bloom || post.vignette ||
         post.exposure != 0 || post.grading != Post::Grading();
}

ColorGrading* FilamentPost::TableOf(const Post::Grading& grading) {
  const auto found =
      std::ranges::find_if(tables_, [&](const auto& table) { return table.first == grading; });
  if (found != tables_.end()) {
    tables_.splice(tables_.begin(), tables_, found);
    return found->second.get();
  }
  if (tables_.size() == kTablesKept) tables_.pop_back();
  using Mapping = ColorGrading::ToneMapping;
  constexpr std::array kMappings = {Mapping::LINEAR, Mapping::ACES, Mapping::FILMIC,
                                    Mapping::REINHARD};
  // The finer table takes eight times as long to make, which a setting that is animated cannot
  // afford.
  const bool fixed = grading == Post::Grading{.tone_mapper = grading.tone_mapper};
  return tables_
      .emplace_front(
          grading,
          engine_.Own(ColorGrading::Builder()
                          .quality(fixed ? ColorGrading::QualityLevel::ULTRA
                                         : ColorGrading::QualityLevel::HIGH)
                          .toneMapping(kMappings.at(static_cast<size_t>(grading.tone_mapper)))

                          .contrast(grading.contrast)
                          .saturation(grading.saturation)
                          .build(*engine_)))
      .second.get();
}

void FilamentPost::Apply(const Post& post, bool transparent, View& view) {
  const Post::Occlusion occlusion = post.occlusion.value_or(Post::Occlusion());
  view.setAmbientOcclusionOptions({.radius = occlusion.radius,
                                   .bias = 0.01F * occlusion.radius,
                                   .intensity = occlusion.strength,
                                   .quality = View::QualityLevel::MEDIUM,
                                   .upsampling = View::QualityLevel::HIGH,
                                   .enabled = post.occlusion.has_value(),
                                   .minHorizonAngleRad = 0.1F});
  const bool needed = NeedsFilamentPost(post);
  view.setPostProcessingEnabled(needed);
  view.setBlendMode(needed && transparent ? View::BlendMode::TRANSLUCENT : View::BlendMode::OPAQUE);
  view.setSampleCount(std::min<uint8_t>(post.msaa, engine_.device().most_samples));
  view.setColorGrading(needed ? TableOf(post.grading) : nullptr);
  if (!needed) return;
  // It would differ from frame to frame.
  view.setDithering(View::Dithering::NONE);
  view.setAntiAliasing(post.fxaa ? View::AntiAliasing::FXAA : View::AntiAliasing::NONE);
  const Post::Bloom bloom = post.bloom.value_or(Post::Bloom());
  view.setBloomOptions(
      {.strength = bloom.strength, .levels = bloom.levels, .enabled = post.bloom.has_value()});
  const Post::Focus focus = post.focus.value_or(Post::Focus());
  // The camera's own aperture is f/1.
  view.getCamera().setFocusDistance(focus.distance);
  view.setDepthOfFieldOptions({.focusDistance = focus.distance,
                               .cocScale = 1 / focus.f_stop,
                               .maxApertureDiameter = 0,
                               .enabled = post.focus.has_value(),
                               // The median leaves black pixels in the top corners.
                               .filter = View::DepthOfFieldOptions::Filter::NONE});
  const Post::Vignette vignette = post.vignette.value_or(Post::Vignette());
  view.setVignetteOptions({.midPoint = 1 - vignette.size,
                           .feather = vignette.softness,
                           .color = {ToFilament(vignette.color), 1},
                           .enabled = post.vignette.has_value()});
}

}  // namespace scenecast::render
