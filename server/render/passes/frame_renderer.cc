#include "server/render/passes/frame_renderer.h"

#include "server/assets/srgb.h"
#include "server/render/passes/cpu_compositor.h"
#include "server/replica/viewpoint.h"

namespace scenecast::render {
namespace {

// A shot's patches could otherwise ask for hundreds.
constexpr size_t kMostFeeds = 64;

bool AnyEffect(const scene::Post& post, bool assets::ShaderCode::*trait) {
  return std::ranges::any_of(post.effects,
                             [&](const assets::ShaderUse& use) { return (*use.code).*trait; });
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

FrameRenderer::FrameRenderer(RenderResources& resources, ResidentScene& resident,
                             scene::Quality quality, const Detail& detail, bool wants_lods,
                             UploadBudget& budget)
    : resources_(resources),
      resident_(resident),
      quality_(quality),
      detail_(detail),
      wants_lods_(wants_lods),
      budget_(budget),
      lights_(batch::LightsOf(resident.replica(), quality)),
      probes_(ProbesOf(resident.replica())) {
  resources.scene_pass.Begin(resident);
  std::set<const assets::Image*> images;
  for (const batch::PlacedLight& light : lights_.shining) images.insert(light.texture.get());
  images.erase(nullptr);
  resident.atlas().Fit(probes_, std::min(images.size(), batch::kMostOwnLocalLights));
  draw_stats_.moving = resident.replica().moving();
}

batch::CullView FrameRenderer::CullViewOf(const scene::Viewpoint& viewpoint,
                                          image::Size size) const {
  const auto overdraw = resident_.source().limits().max_particle_overdraw;
  return {.viewpoint = viewpoint,
          .size = size,
          .particle_overdraw = static_cast<double>(overdraw),
          .software = !resources_.gpu_path,
          .drawn_whole = true};
}

const batch::FramePlan* FrameRenderer::SetUp(const batch::CullView& view, bool for_probe) {
  const scene::Settings& settings = resident_.replica().settings();
  const scene::Viewpoint& viewpoint = view.viewpoint;
  draw_stats_.moving |= resident_.Face(viewpoint.position);

  // A capture is kept for views of any quality.
  batch::SceneLights lights =
      for_probe ? batch::LightsOf(resident_.replica(), scene::Quality::kDraft) : lights_;
  SkySystem& sky = resident_.sky();
  sky.Update(settings.sky, viewpoint, lights.shining, for_probe, budget_);
  const scene::EnvironmentLight environment_light = settings.environment_light.panorama != nullptr
                                                        ? settings.environment_light
                                                        : sky.environment_light();
  const bool by_default = !lights.any && !settings.ambient && environment_light.panorama == nullptr;
  if (by_default) lights.shining.push_back(DefaultLight(viewpoint));

  setup_ = {view, batch::PlanLights(lights.shining, viewpoint, view.size)};
  const batch::LightPlan& plan = setup_.lights;
  resident_.lights().Show(plan.clustered, viewpoint.position);
  resident_.lights().Surround(settings.ambient, environment_light, by_default);
  setup_.shadows = batch::PlanShadows(plan.own, resident_.items(), view,
                                      for_probe ? std::bit_ceil(4 * view.size.width) : 4096);
  draw_stats_.reduced |= resident_.shadows().Draw(setup_.shadows, view, resources_.scene_pass,
                                                  resources_.executor, budget_);
  setup_.features = batch::FeaturesOf(lights.shining) | (probes_.empty() ? 0U : batch::kProbes) |
                    (sky.air() ? batch::kAerialPerspective : 0U) |
                    (environment_light.panorama != nullptr ? batch::kPanorama : 0U);
  setup_.table = TableOf(plan.own,
                         resident_.atlas().PlaceImages(plan.own, resources_.executor,
                                                       resources_.scene_pass.textures(), budget_),
                         setup_.shadows, std::span(probes_).first(for_probe ? 0 : probes_.size()),
                         sky.air().value_or(FogParameters()), viewpoint.position);

  const batch::FramePlan& planned = resources_.scene_pass.Prepare(
      view, view,
      {setup_.features, setup_.table, resident_.shadows().texture(), environment_light.radians},
      budget_);
  needs_receivers_ = (setup_.features & batch::kContactShadows) != 0 || planned.Projects();
  const bool sways =
      planned.sways || std::ranges::any_of(setup_.shadows.maps, &batch::ShadowMap::sways);
  draw_stats_.moving |= planned.animated || (sways && settings.wind.frequency > 0);
  draw_stats_.coarse |= planned.coarse;
  draw_stats_.thinned |= planned.thinned;
  draw_stats_.reduced |= planned.reduced;
  return budget_.backlog() == 0 ? &planned : nullptr;
}

Viewport FrameRenderer::Open(TargetRef& target, const Area& area, Format format, bool with_depth,
                             const glm::vec4& clear) {
  if (area && target != nullptr) {
    resources_.executor.ClearRectangle(*target->target, *area, clear);
    return {target->target.get(), target->size, {0, 0}, std::nullopt};
  }
  target = nullptr;
  target = resources_.executor.targets().Take(setup_.view.size, format, with_depth);
  return ViewportOf(*target, clear);
}

bool FrameRenderer::CaptureProbes(bool still) {
  const auto draw = [&](const scene::Viewpoint& viewpoint, Viewport viewport) {
    if (SetUp(CullViewOf(viewpoint, viewport.size), /*for_probe=*/true) == nullptr) return false;
    TargetRef receivers;
    if (needs_receivers_)
      resources_.scene_pass.Draw(Pass::kReceivers, Open(receivers, {}, Format::RGBA32F, true));
    viewport.clear = glm::vec4(resident_.replica().settings().background, 1);
    resources_.scene_pass.Draw(Pass::kColor, viewport, {.receivers = TextureOf(receivers)});
    return true;
  };
  ProbeAtlas& atlas = resident_.atlas();
  return std::ranges::all_of(probes_, [&](const PlacedProbe& probe) {
    return atlas.IsCurrent(probe, resident_.version(), still) ||
           atlas.Capture(probe, resident_.version(), resources_.executor, draw);
  });
}

bool FrameRenderer::DrawFeeds(const Request& request) {
  if (!resident_.items().palette().has_feeds()) return true;
  // Those of earlier cameras are put aside, so that none shows in another.
  ScenePass::Feeds feeds = std::exchange(resources_.scene_pass.feeds(), {});
  resident_.Face(request.viewpoint.position);
  const batch::Gathered seen = batch::Gather(
      resident_.items(), CullViewOf(request.viewpoint, request.pane.size), /*thrifty=*/false);
  for (const batch::Gathered::Batch& batch : seen.batches) {
    for (size_t slot = 0; batch.state.textured != nullptr && slot < assets::kMaps; ++slot) {
      const assets::Image* image = batch.state.textured->maps[slot].image.get();
      if (image == nullptr || !image->feed || feeds.contains(image) || feeds.size() == kMostFeeds)
        continue;
      const scene::Pane pane{.size = image->feed->size, .camera = image->feed->camera};
      const scene::Viewpoint viewpoint = scene::ChooseViewpoint(
          resident_.replica(), pane, [&] { return resident_.FramedBounds(); });
      const std::optional<ViewImage> drawn =
          DrawCamera({scene::Shaken(viewpoint, resident_.replica().position().tick), pane});
      if (!drawn) return false;
      // After a failure the black one stands in, and the picture that has it fails too.
      Readback pixels;
      if (resources_.readback.Start(ReadsOf(*drawn, pixels)).get().status.ok())
        feeds[image] = std::make_shared<const assets::Image>(assets::Image{
            FinishPane(*drawn, pixels, /*transparent=*/false, resources_.typesetter)});
    }
  }
  resources_.scene_pass.feeds() = std::move(feeds);
  return true;
}

void FrameRenderer::DrawOnce(const Job& job, const Area& area, const glm::dvec2& jitter, bool depth,
                             ViewTargets& targets) {
  ScenePass& pass = resources_.scene_pass;
  if (depth || needs_receivers_)
    pass.Draw(Pass::kReceivers, Open(targets.depth, area, Format::RGBA32F, true),
              {.jitter = jitter});

  const bool transparent = job.request.transparent;
  const std::optional<ToneMapping>& tone_mapping = job.post.tone_mapping;
  const bool maps_later = tone_mapping && job.blends;
  const auto draw = [&](const scene::Post& effects, bool with_alpha, ColorTarget& color) {
    color.encoded = NeedsFilamentPost(effects);
    const glm::vec3& light = resident_.replica().settings().background;
    glm::vec4 background(light, 1);
    Format format = color.encoded ? Format::RGBA8 : Format::RGBA16F;
    if (!color.encoded && !maps_later) {
      background = ClearColorOf(tone_mapping ? tone_mapping->Apply(light) : light);
      format = Format::SRGB8_A8;
    }
    pass.Draw(
        Pass::kColor,
        Open(color.target, area, format, !color.encoded, transparent ? glm::vec4(0) : background),
        {TextureOf(targets.depth), jitter, &effects, with_alpha, transparent,
         maps_later ? std::nullopt : tone_mapping});
  };

  const scene::Post& post = job.post.rest;
  // These two spread light and not alpha.
  const bool needs_matte = transparent && (post.focus || post.bloom);
  draw(post, transparent && !needs_matte, targets.color);
  if (needs_matte) {
    ColorTarget cover;
    draw({.fxaa = post.fxaa, .msaa = post.msaa}, true, cover);
    targets.color = {resources_.post_processor.Matte(*targets.color.target, *cover.target)};
  }
  if (maps_later)
    targets.color = {resources_.post_processor.ToneMap(*targets.color.target, *tone_mapping)};
}

void FrameRenderer::DrawSmoothly(const Job& job, bool depth, ViewTargets& targets) {
  History* history = job.request.history;
  const scene::Viewpoint& viewpoint = job.request.viewpoint;
  TargetRef mixed;
  if (history != nullptr && history->picture != nullptr && history->picture->size == job.size) {
    DrawOnce(job, {}, JitterOf(history->frames), /*depth=*/true, targets);
    mixed = resources_.post_processor.Continue(*history, targets.color, viewpoint, *targets.depth);
    draw_stats_.unsettled = true;
  } else {
    // The last is the nearest to the middle of the pixel, and leaves its depth.
    for (size_t count = 1; count <= kJitters; ++count) {
      DrawOnce(job, {}, JitterOf(count), depth && count == kJitters, targets);
      mixed = resources_.post_processor.Average(mixed, targets.color, count);
    }
  }
  if (history != nullptr) *history = {mixed, viewpoint, history->frames + 1};
  targets.color = {mixed};
}

void FrameRenderer::DrawPasses(const Job& job, const Area& area, ViewTargets& targets) {
  ScenePass& pass = resources_.scene_pass;
  const scene::Post& post = job.post.rest;
  if (area) pass.Focus(*area);
  const bool depth = job.with_depth || AnyEffect(post, &assets::ShaderCode::reads_depth);
  post.taa ? DrawSmoothly(job, depth, targets) : DrawOnce(job, area, {}, depth, targets);
  const PassOptions options{.receivers = TextureOf(targets.depth)};
  TargetRef emissive;
  if (post.glow) pass.Draw(Pass::kGlow, Open(emissive, {}, Format::RGBA16F, true), options);
  targets.color = resources_.post_processor.Finish(std::move(targets.color), post, emissive,
                                                   targets.depth, job.request.transparent,
                                                   resident_.replica().position().tick);
  if (job.request.identities)
    pass.Draw(Pass::kIdentity, Open(targets.identities, area, Format::RG32F, true), options);
  if (!job.with_depth) targets.depth = nullptr;
}

ViewTargets FrameRenderer::DrawChanges(const Job& job, const batch::FramePlan& plan) {
  const Request& request = job.request;
  const batch::ItemStore& items = resident_.items();
  const std::optional<ToneMapping>& tone_mapping = job.post.tone_mapping;
  std::optional<FrameCacheKey> key;
  if (request.cached != nullptr && detail_.error == 0 && !HasEffects(job.post.rest) &&
      !(tone_mapping && job.blends))
    key = FrameCacheKeyOf(setup_, plan, resident_.replica(), items.palette());
  if (!key) {
    if (request.cached != nullptr) *request.cached = nullptr;
    ViewTargets targets;
    DrawPasses(job, std::nullopt, targets);
    return targets;
  }
  AppendBytes(key->bytes, request.transparent, request.identities, job.with_depth);
  if (tone_mapping) AppendBytes(key->bytes, tone_mapping->gain, tone_mapping->mapper);
  *request.cached = resident_.frames().For(*std::move(key));
  CachedFrame& cached = **request.cached;

  const auto changes = cached.drawn_at ? items.changes().Since(*cached.drawn_at) : std::nullopt;
  const std::optional<batch::Region> region =
      changes ? batch::DamageOf(*changes, plan, setup_.view, cached.key.shadows) : std::nullopt;
  RedrawCosts::Work work{region ? region->size() : 0};
  for (size_t i = 0; i < work.passes; ++i)
    work.share +=
        static_cast<double>((*region)[i].size().pixels()) / static_cast<double>(job.size.pixels());
  if (region && (request.costs == nullptr || request.costs->PrefersPartial(work))) {
    draw_stats_.partial = work;
    resources_.scene_pass.Confine(*region);
    needs_receivers_ = plan.Projects();
    for (const batch::Rectangle& part : *region) DrawPasses(job, part, cached.targets);
  } else {
    DrawPasses(job, std::nullopt, cached.targets);
  }
  cached.drawn_at = items.changes().end();
  return cached.targets;
}

std::optional<ViewImage> FrameRenderer::DrawCamera(const Request& request) {
  const scene::Viewpoint& viewpoint = request.viewpoint;
  const auto scaled = [&](uint32_t side) {
    return static_cast<uint32_t>(std::ceil(static_cast<float>(side) * detail_.scale - 0.01F));
  };
  const image::Size size{scaled(request.pane.size.width), scaled(request.pane.size.height)};
  scene::Post post = scene::AtQuality(viewpoint.lens.post.get(), quality_);
  // Its history has another size, or finer meshes.
  draw_stats_.reduced |= size != request.pane.size || (detail_.error > 0 && post.taa);
  post.taa = post.taa && detail_.error == 0;
  if (!post.taa && request.history != nullptr) *request.history = {};

  batch::CullView view = CullViewOf(viewpoint, size);
  view.supersampled = post.taa || post.msaa > 1 || post.occlusion;
  view.error = detail_.error;
  view.scale = detail_.scale;
  view.lods = wants_lods_ ? &resources_.lods : nullptr;
  const batch::FramePlan* plan = SetUp(view, /*for_probe=*/false);
  if (plan == nullptr) return std::nullopt;
  draw_stats_.draws += plan->draws.size();
  draw_stats_.items += plan->items;
  draw_stats_.simplifiable += plan->simplifiable;
  draw_stats_.dropped_share += plan->dropped_share;
  const uint64_t tick = resident_.replica().position().tick;
  draw_stats_.moving |=
      scene::ShakesOrFadesAfter(viewpoint, tick) || AnyEffect(post, &assets::ShaderCode::animated);

  std::vector<overlay::PlacedPanel> labels = overlay::LabelsOf(
      resident_.replica(), viewpoint, request.pane.size, resident_.replica().pixel_ratio());
  const Job job{
      request, size, RouteOf(post, request.transparent, resources_.gpu_path),
      std::ranges::any_of(plan->draws, &batch::Draw::ordered),
      std::ranges::any_of(labels, [](const auto& label) { return label.panel->depth_test; })};
  return ViewImage{DrawChanges(job, *plan),
                   request.pane,
                   job.post.fxaa,
                   std::move(labels),
                   scene::FadeAt(viewpoint, tick),
                   HasEffects(job.post.rest)};
}

std::optional<ViewImage> FrameRenderer::Draw(const Request& request) {
  return DrawFeeds(request) ? DrawCamera(request) : std::nullopt;
}

}  // namespace scenecast::render
