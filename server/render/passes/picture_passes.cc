#include "server/render/passes/picture_passes.h"

#include "server/assets/srgb.h"
#include "server/components/drawables/decal.h"
#include "server/render/passes/hdr_effects.h"

namespace scenecast::render {
namespace {

// In times white. Small highlights keep most of their light, and bright edges stay smooth.
constexpr float kBrightestSample = 4;

// A tone mapper would turn white to grey.
bool KeepsBackground(const CameraRequest& request, const ToneMapping& mapping) {
  return !request.transparent && mapping.mapper != scene::Post::Grading::ToneMapper::kNone;
}

LineOptions LinesOf(const scene::Style& style, ResidentScene& resident, bool transparent,
                    float scale) {
  constexpr glm::vec4 kDark(0.012, 0.016, 0.024, 0.9);
  constexpr glm::vec4 kLight(0.6, 0.68, 0.8, 0.9);
  const glm::vec3& background = resident.replica().settings().background;
  const bool on_dark = !transparent && !resident.sky().visible() &&
                       glm::dot(background, glm::vec3(0.2, 0.7, 0.1)) < 0.1;
  const glm::vec4 ghost = style.color.value_or(on_dark ? kLight : kDark);
  return {style.shading == scene::Style::Shading::kShaded ? style.color.value_or(kDark) : ghost,
          ghost,
          style.shading,
          style.edges,
          style.outlines,
          std::max(1, static_cast<int>(scale * resident.replica().pixel_ratio() + 0.25F))};
}

Format FormatOf(const SensorRequest& sensor) {
  return sensor.normals ? Format::RGBA32F : Format::RG32F;
}

// To the nearest 8-bit level, so that every way of clearing a target gives the same one.
glm::vec4 ClearColorOf(const glm::vec3& light) {
  glm::vec4 color(1);
  for (int i = 0; i < 3; ++i)
    color[i] = assets::LinearLevels().at(
        std::lround(255 * assets::SrgbFromLinear(std::clamp(light[i], 0.0F, 1.0F))));
  return color;
}

}  // namespace

bool AnyEffect(const scene::Post& post, bool assets::ShaderCode::*trait) {
  return std::ranges::any_of(post.effects,
                             [&](const assets::ShaderUse& use) { return (*use.code).*trait; });
}

bool FogIsBackground(const CameraRequest& request, ResidentScene& resident,
                     const ToneMapping& mapping) {
  const scene::Settings& settings = resident.replica().settings();
  const std::optional<scene::FrameFog> fog = scene::FogOf(request.viewpoint, settings);
  return KeepsBackground(request, mapping) && fog && fog->color == settings.background &&
         !resident.sky().visible();
}

Viewport PicturePasses::Open(TargetRef& target, const Area& area, Format format,
                             const glm::vec4& clear, uint8_t samples) {
  if (area && target != nullptr) {
    resources_.executor.ClearRectangle(*target->target, *area, clear);
    return {target->target.get(), target->size, {0, 0}, std::nullopt};
  }
  target = nullptr;
  target = resources_.executor.TakeMultisampled(job_.size, format, samples);
  return ViewportOf(*target, clear);
}

void PicturePasses::DrawOnce(const Area& area, const glm::dvec2& jitter, bool depth,
                             ViewTargets& targets) {
  ScenePass& pass = resources_.scene_pass;
  const scene::Style& style = job_.request.style;
  if (depth || job_.contact_shadows || job_.plan.Projects() || style.has_lines())
    pass.Draw(Pass::kReceivers, Open(targets.depth, area, Format::RGBA32F), {.jitter = jitter});
  const TargetRef finishes = DrawDecalFinishes(targets.depth, jitter);

  const scene::Post& post = job_.post.rest;
  const scene::Camera& lens = job_.request.viewpoint.lens;
  const ToneMapping mapping = job_.post.tone_mapping.value_or(ToneMapping());
  const scene::Settings& settings = resident_.replica().settings();
  const bool keeps_background = KeepsBackground(job_.request, mapping);
  glm::vec4 clear =
      ClearColorOf(keeps_background ? settings.background : mapping.Apply(settings.background));
  if (job_.hdr)
    clear = keeps_background ? glm::vec4(settings.background / mapping.gain, 0)
                             : glm::vec4(settings.background, 1);
  if (job_.request.transparent) clear = glm::vec4(0);

  const Viewport viewport =
      Open(targets.color, area, job_.hdr ? Format::RGBA16F : Format::SRGB8_A8, clear, post.msaa);
  PassOptions options{.receivers = TextureOf(targets.depth),
                      .jitter = jitter,
                      .occlusion = post.occlusion,
                      .tone_mapping = mapping,
                      .maps_tones = !job_.hdr && job_.post.tone_mapping,
                      .floor = job_.floor,
                      .footprint = 1 / std::sqrt(static_cast<float>(post.supersampling)),
                      .fog_is_background = FogIsBackground(job_.request, resident_, mapping)};
  options.decal_finishes = TextureOf(finishes);
  options.lit_fog = job_.lit_fog ? &*job_.lit_fog : nullptr;
  options.lines = LinesOf(style, resident_, job_.request.transparent, job_.scale);
  if (style.shading == scene::Style::Shading::kWireframe) {
    pass.DrawWireframe(viewport, options);
  } else if (job_.plan.layered) {
    const bool in_order = resources_.blended_layers.Draw(
        {job_.plan, lens, *targets.color, clear, options, job_.quick, resident_.sky().visible()});
    (job_.quick ? draw_stats_.reduced : draw_stats_.coarse) |= !in_order;
    draw_stats_.refined |= !job_.quick && job_.plan.layered->overlap;
  } else if (job_.senses_in_color && !area) {
    options.with_identity = true;
    Open(targets.surfaces, {}, FormatOf(*job_.request.sensor));
    resources_.executor.DrawIntoBoth(*targets.color, *targets.surfaces,
                                     [&] { pass.Draw(Pass::kColor, viewport, options); });
  } else {
    pass.Draw(Pass::kColor, viewport, options);
  }
  targets.color->ResolveColor();
  if (!job_.averages_light) targets.color = ToDisplay(std::move(targets.color));
}

TargetRef PicturePasses::ToDisplay(TargetRef color) {
  const scene::Settings& settings = resident_.replica().settings();
  const CameraRequest& request = job_.request;
  if (job_.hdr) {
    const ToneMapping mapping = job_.post.tone_mapping.value_or(ToneMapping());
    HdrPicture picture{color, request.viewpoint.lens, request.transparent};
    if (KeepsBackground(request, mapping)) picture.background = settings.background;
    color = ApplyHdrEffects(resources_.executor, picture, job_.post.rest, mapping);
  }
  return job_.post.rest.fxaa ? resources_.post_processor.Fxaa(*color) : color;
}

void PicturePasses::DrawSmoothly(bool depth, ViewTargets& targets) {
  const scene::Post& post = job_.post.rest;
  History* history = post.taa ? job_.request.history : nullptr;
  const scene::Viewpoint& viewpoint = job_.request.viewpoint;
  TargetRef mixed;
  if (history != nullptr && history->picture != nullptr && history->picture->size == job_.size) {
    DrawOnce({}, JitterOf(history->frames), /*depth=*/true, targets);
    mixed = resources_.post_processor.Continue(*history, *targets.color, viewpoint, *targets.depth);
    draw_stats_.unsettled = true;
  } else {
    const size_t samples = post.supersampling > 1 ? post.supersampling : kJitters;
    const size_t sets = job_.occluder_sets;
    const float brightest =
        job_.averages_light ? kBrightestSample / job_.post.tone_mapping.value_or(ToneMapping()).gain
                            : 1;
    // Of eight, the last is the nearest to the middle of the pixel. It leaves its depth.
    for (size_t count = 1, set = 0; count <= samples; ++count) {
      if (set < sets && set * samples <= (count - 1) * sets) job_.occlude(set++);
      DrawOnce({}, JitterOf(count, samples), depth && count == samples, targets);
      mixed = resources_.post_processor.Average(mixed, *targets.color, count, brightest);
    }
    draw_stats_.refined |= post.supersampling > 1;
  }
  if (history != nullptr) *history = {mixed, viewpoint, history->frames + 1};
  targets.color = job_.averages_light ? ToDisplay(mixed) : mixed;
}

void PicturePasses::Draw(const Area& area, ViewTargets& targets) {
  ScenePass& pass = resources_.scene_pass;
  const scene::Post& post = job_.post.rest;
  if (area) pass.Focus(*area);
  const bool depth = job_.with_depth || AnyEffect(post, &assets::ShaderCode::reads_depth);
  post.taa || post.supersampling > 1 ? DrawSmoothly(depth, targets)
                                     : DrawOnce(area, {}, depth, targets);
  const PassOptions options{.receivers = TextureOf(targets.depth),
                            .lit_fog = job_.lit_fog ? &*job_.lit_fog : nullptr};
  TargetRef emissive;
  if (post.glow) pass.Draw(Pass::kGlow, Open(emissive, {}, Format::RGBA16F), options);
  targets.color = resources_.post_processor.Finish(
      std::move(targets.color), post, emissive, targets.depth, resident_.replica().position().tick);
  if (job_.request.identities)
    pass.Draw(Pass::kIdentity, Open(targets.identities, area, Format::RG32F), options);
  if (const std::optional<SensorRequest>& sensor = job_.request.sensor;
      sensor && (area || !job_.senses_in_color)) {
    pass.Draw(Pass::kIdentity, Open(targets.surfaces, area, FormatOf(*sensor)),
              {.receivers = options.receivers, .least_opacity = sensor->least_opacity});
  }
  if (!job_.with_depth) targets.depth = nullptr;
}

TargetRef PicturePasses::DrawDecalFinishes(const TargetRef& receivers, const glm::dvec2& jitter) {
  const uint8_t channels = job_.plan.DecalChannels();
  if ((channels & ~scene::kDecalColor) == 0) return nullptr;
  std::array<TargetRef, 2> layers;
  const PassOptions options{.receivers = TextureOf(receivers), .jitter = jitter};
  resources_.scene_pass.Draw(Pass::kDecalNormals, Open(layers[0], {}, Format::RGBA16F), options);
  resources_.scene_pass.Draw(Pass::kDecalRoughness, Open(layers[1], {}, Format::RGBA16F), options);
  return resources_.executor.Filter({"decal_finishes"}, job_.size, Format::RGBA32F,
                                    [&](MaterialParameters& parameters) {
                                      parameters.Set("receivers", TextureOf(receivers));
                                      parameters.Set("normals", TextureOf(layers[0]));
                                      parameters.Set("roughness", TextureOf(layers[1]));
                                    });
}

}  // namespace scenecast::render
