#include "server/render/passes/frame_renderer.h"

#include "server/batch/shadows/smoke_maps.h"
#include "server/components/drawables/decal.h"
#include "server/render/passes/cpu_compositor.h"
#include "server/render/passes/hdr_effects.h"
#include "server/replica/viewpoint.h"

namespace scenecast::render {
namespace {

// A shot's patches could otherwise ask for hundreds.
constexpr size_t kMostFeeds = 64;

// A sky's is known once it has been updated for a camera.
scene::EnvironmentLight EnvironmentLightOf(ResidentScene& resident) {
  const scene::EnvironmentLight& own = resident.replica().settings().environment_light;
  return own.panorama != nullptr ? own : resident.sky().environment_light();
}

// Whether a sensor sees just the surfaces that the colour pass draws.
bool SensesAllOf(const batch::FramePlan& plan, const batch::ItemStore& items) {
  const auto plain = [](const batch::Draw& draw) {
    return !draw.ordered() && draw.state.role == batch::Role::kSurface &&
           draw.state.code == nullptr && draw.state.depth_test;
  };
  return std::ranges::all_of(plan.draws, plain) &&
         std::ranges::all_of(plan.list,
                             [&](const auto& entry) { return items[entry.slot].kind.sensed; });
}

}  // namespace

FrameRenderer::FrameRenderer(RenderResources& resources, ResidentScene& resident,
                             const Effort& effort, UploadBudget& budget)
    : resources_(resources),
      resident_(resident),
      effort_(effort),
      budget_(budget),
      lights_(batch::LightsOf(resident.replica(), effort.quality)),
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
          .drawn_whole = true,
          .up = resident_.replica().settings().up};
}

const batch::FramePlan* FrameRenderer::SetUp(const batch::CullView& view,
                                             const glm::dquat& camera_rotation, bool for_probe) {
  const scene::Settings& settings = resident_.replica().settings();
  const scene::Viewpoint& viewpoint = view.viewpoint;
  draw_stats_.moving |= resident_.Face(viewpoint);

  // A capture is kept for views of any quality.
  batch::SceneLights lights =
      for_probe ? batch::LightsOf(resident_.replica(), scene::Quality::kDraft) : lights_;
  SkySystem& sky = resident_.sky();
  sky.Update(settings, viewpoint, lights.shining, for_probe, budget_);
  const scene::EnvironmentLight environment_light = EnvironmentLightOf(resident_);
  const bool by_default = !lights.any && !settings.ambient && environment_light.panorama == nullptr;
  if (by_default) lights.shining.push_back(DefaultLight(camera_rotation));

  setup_ = {view, batch::PlanLights(lights.shining, viewpoint, view.size)};
  const batch::LightPlan& plan = setup_.lights;
  resident_.lights().Show(plan.clustered, viewpoint.position);
  resident_.lights().Surround(settings.ambient, environment_light, by_default);
  setup_.shadows = batch::PlanShadows(plan.own, resident_.items(), view,
                                      for_probe ? std::bit_ceil(4 * view.size.width) : 4096);
  draw_stats_.reduced |= resident_.shadows().Draw(setup_.shadows, view, resources_.scene_pass,
                                                  resources_.executor, budget_);
  setup_.features = batch::FeaturesOf(lights.shining) | (probes_.empty() ? 0UL : batch::kProbes) |
                    (sky.air() ? batch::kAerialPerspective : 0UL) |
                    (setup_.shadows.faded ? batch::kFadedShadows : 0UL) |
                    (environment_light.panorama != nullptr ? batch::kPanorama : 0UL);
  setup_.texture_layers = resident_.atlas().PlaceImages(plan.own, resources_.executor,
                                                        resources_.scene_pass.textures(), budget_);
  setup_.table = TableOf(plan.own, setup_.texture_layers, setup_.shadows,
                         std::span(probes_).first(for_probe ? 0 : probes_.size()),
                         sky.air().value_or(FogParameters()), viewpoint.position);
  setup_.table.AddSmoke(batch::DrawSmokeMaps(resident_.items(), plan.own, view));

  lighting_ = {setup_.features, setup_.table, resident_.shadows().texture(),
               environment_light.radians};
  const batch::FramePlan& planned = resources_.scene_pass.Prepare(view, view, lighting_, budget_);
  const bool sways =
      planned.sways || std::ranges::any_of(setup_.shadows.maps, &batch::ShadowMap::sways);
  draw_stats_.moving |= planned.animated || (sways && settings.wind.frequency > 0);
  draw_stats_.coarse |= planned.coarse;
  draw_stats_.thinned |= planned.thinned;
  draw_stats_.reduced |= planned.reduced;
  return budget_.backlog() == 0 ? &planned : nullptr;
}

void FrameRenderer::Occlude(OccluderMaps& occluders, size_t set) {
  // Filament's lights work only for the camera that they were sorted for, so the brightest become
  // ours.
  const batch::LightPlan& plan = setup_.lights;
  std::vector<batch::PlacedLight> lights = plan.own;
  lights.insert(lights.end(), plan.clustered.begin(),
                plan.clustered.begin() +
                    std::min<ptrdiff_t>(std::ssize(plan.clustered), batch::kMostOwnLocalLights));
  const glm::dvec3& eye = setup_.view.viewpoint.position;
  UploadBudget unlimited(resources_.executor.engine(), {});
  Lighting lighting = lighting_;
  lighting.features &= ~(batch::kContactShadows | batch::kProbes | batch::kAerialPerspective);
  lighting.features |= plan.clustered.empty() ? 0UL : batch::kOwnLights;
  lighting.table =
      TableOf(lights,
              resident_.atlas().PlaceImages(lights, resources_.executor,
                                            resources_.scene_pass.textures(), unlimited),
              setup_.shadows, {}, {}, eye);
  resident_.lights().Show({}, eye);
  occluders.Draw(set, std::move(lighting), resources_.scene_pass, resources_.executor);
  resident_.lights().Show(plan.clustered, eye);

  lighting = lighting_;
  occluders.AddTo(lighting);
  resources_.scene_pass.Prepare(setup_.view, setup_.view, std::move(lighting), unlimited);
}

bool FrameRenderer::CaptureProbes(bool still) {
  const auto draw = [&](const scene::Viewpoint& viewpoint, Viewport viewport) {
    const batch::FramePlan* plan =
        SetUp(CullViewOf(viewpoint, viewport.size), viewpoint.rotation, /*for_probe=*/true);
    if (plan == nullptr) return false;
    TargetRef receivers;
    if (plan->Projects()) {
      receivers = resources_.executor.TakeMultisampled(viewport.size, Format::RGBA32F, 1);
      resources_.scene_pass.Draw(Pass::kReceivers, ViewportOf(*receivers));
    }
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

bool FrameRenderer::DrawFeeds(const CameraRequest& request) {
  if (!resident_.items().palette().has_feeds()) return true;
  // Those of earlier cameras are put aside, so that none shows in another.
  ScenePass::Feeds feeds = std::exchange(resources_.scene_pass.feeds(), {});
  resident_.Face(request.viewpoint);
  std::vector<batch::CullView> views = {CullViewOf(request.viewpoint, request.pane.size)};
  if (const std::optional<wire::LensModel>& model = request.viewpoint.lens.intrinsics) {
    const auto lens = resources_.lens_maps.For(*model, request.pane.size);
    views.clear();
    for (const LensMap::Face& face : lens->faces())
      views.push_back(CullViewOf(LensMap::ViewpointOf(face, request.viewpoint), face.size));
  }
  std::vector<batch::Gathered::Batch> batches;
  for (const batch::CullView& view : views)
    std::ranges::move(batch::Gather(resident_.items(), view, /*thrifty=*/false).batches,
                      std::back_inserter(batches));
  for (const batch::Gathered::Batch& batch : batches) {
    for (size_t slot = 0; batch.state.textured != nullptr && slot < assets::kMaps; ++slot) {
      const assets::Image* image = batch.state.textured->maps[slot].image.get();
      if (image == nullptr || !image->feed || feeds.contains(image) || feeds.size() == kMostFeeds)
        continue;
      const scene::Pane pane{.size = image->feed->size, .camera = image->feed->camera};
      const scene::Viewpoint viewpoint =
          scene::ChooseViewpoint(resident_.replica(), pane, resident_.content());
      const std::optional<CameraImage> drawn =
          DrawCamera({scene::Shaken(viewpoint, resident_.replica().position().tick), pane});
      if (!drawn) return false;
      // After a failure the black one stands in, and the picture that has it fails too.
      std::vector<Readback> pixels;
      if (resources_.readback.Start(ReadsOf(*drawn, pixels)).get().status.ok())
        feeds[image] = std::make_shared<const assets::Image>(assets::Image{
            FinishPane(*drawn, pixels, /*transparent=*/false, resources_.typesetter)});
    }
  }
  resources_.scene_pass.feeds() = std::move(feeds);
  return true;
}

ViewTargets FrameRenderer::DrawChanges(const PicturePasses::Job& job) {
  const batch::FramePlan& plan = job.plan;
  const FaceRequest& request = job.request;
  const batch::ItemStore& items = resident_.items();
  const std::optional<ToneMapping>& tone_mapping = job.post.tone_mapping;
  PicturePasses passes(resources_, resident_, job, draw_stats_);
  std::optional<FrameCacheKey> key;
  if (request.cached != nullptr && effort_.detail.error == 0 && !HasEffects(job.post.rest) &&
      !job.hdr && !job.lit_fog && (plan.DecalChannels() & ~scene::kDecalColor) == 0 &&
      !plan.layered && !request.style.has_lines())
    key = FrameCacheKeyOf(setup_, plan, resident_.replica(), items.palette());
  if (!key) {
    if (request.cached != nullptr) *request.cached = nullptr;
    ViewTargets targets;
    passes.Draw(std::nullopt, targets);
    return targets;
  }
  AppendBytes(key->bytes, request.transparent, request.identities, job.with_depth,
              job.floor ? resident_.floor_shadow().version() : 0);
  if (request.sensor)
    AppendBytes(key->bytes, request.sensor->least_opacity, request.sensor->normals);
  AppendBytes(key->bytes, request.oversampling);
  AppendBytes(key->bytes, request.style.shading, request.style.color.value_or(glm::vec4(-1)));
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
    for (const batch::Rectangle& part : *region) passes.Draw(part, cached.targets);
  } else {
    passes.Draw(std::nullopt, cached.targets);
  }
  cached.drawn_at = items.changes().end();
  return cached.targets;
}

scene::Post FrameRenderer::PostOf(const FaceRequest& request, bool traced) {
  scene::Post post = scene::AtQuality(request.viewpoint.lens.post.get(), effort_.quality);
  // Its history has another size, or finer meshes.
  draw_stats_.reduced |= effort_.detail.error > 0 && post.taa;
  post.taa = post.taa && effort_.detail.error == 0;
  if (!post.taa && request.history != nullptr) *request.history = {};
  if (traced) {
    post.supersampling = std::max<uint8_t>(post.supersampling, kJitters);
    post.msaa = 1;
    post.occlusion.reset();
  }
  if (effort_.quick && post.supersampling > 1 && !post.taa) {
    draw_stats_.reduced = true;
    post.supersampling = 1;
    post.fxaa = true;
  }
  return post;
}

std::optional<ViewImage> FrameRenderer::DrawFace(const FaceRequest& request) {
  const scene::Viewpoint& viewpoint = request.viewpoint;
  const Detail& detail = effort_.detail;
  const auto scaled = [&](uint32_t side) {
    return static_cast<uint32_t>(std::ceil(static_cast<float>(side) * detail.scale - 0.01F));
  };
  const image::Size size{scaled(request.pane.size.width), scaled(request.pane.size.height)};
  draw_stats_.reduced |= size != request.pane.size;
  scene::Post post = PostOf(request, /*traced=*/false);

  batch::CullView view = CullViewOf(viewpoint, size);
  view.layered = true;
  view.transparent = request.transparent;
  view.see_through = request.style.shading != scene::Style::Shading::kShaded;
  view.supersampled = post.taa || post.supersampling > 1 || post.msaa > 1 || post.occlusion;
  view.error = detail.error;
  view.scale = detail.scale * request.oversampling;
  view.lods = effort_.wants_lods ? &resources_.lods : nullptr;
  if (resident_.replica().settings().floor_shadow) resident_.Face(viewpoint);
  const std::optional<FloorSquare> floor =
      resident_.floor_shadow().Update(resident_, view, effort_.quick, resources_, budget_);
  draw_stats_.reduced |= floor && resident_.floor_shadow().coarse();
  const batch::FramePlan* plan = SetUp(view, request.camera_rotation, /*for_probe=*/false);
  if (plan == nullptr) return std::nullopt;
  std::optional<OccluderMaps> occluders;
  if (const scene::EnvironmentLight light = EnvironmentLightOf(resident_);
      request.traced && light.panorama != nullptr)
    occluders = OccluderMaps::Plan(resident_.items(), view, light);
  if (occluders) post = PostOf(request, /*traced=*/true);

  draw_stats_.dropped_lights += setup_.lights.dropped;
  draw_stats_.draws += plan->draws.size();
  draw_stats_.items += plan->items;
  draw_stats_.simplifiable += plan->simplifiable;
  draw_stats_.dropped_share += plan->dropped_share;
  const uint64_t tick = resident_.replica().position().tick;
  draw_stats_.moving |=
      scene::ShakesOrFadesAfter(viewpoint, tick) || AnyEffect(post, &assets::ShaderCode::animated);

  std::vector<overlay::PlacedPanel> labels =
      overlay::LabelsOf(resident_.replica(), viewpoint, request.pane.size,
                        resident_.replica().pixel_ratio() * request.oversampling, request.notes);
  const PostRoute route = RouteOf(post, request.transparent, resources_.gpu_path);
  const std::optional<batch::FogPlan> fog =
      view.see_through ? std::nullopt
                       : batch::PlanFog(resident_.replica(), view, effort_.quality, setup_.lights,
                                        setup_.shadows);
  // Blending and blurring must come before light is compressed or clipped.
  const bool averages_light = occluders && !post.focus && !post.bloom;
  const bool hdr =
      averages_light || HasHdrEffects(post) || (plan->layered && plan->layered->blur) ||
      (route.tone_mapping && (fog || request.style.has_lines() ||
                              std::ranges::any_of(plan->draws, &batch::Draw::ordered) ||
                              FogIsBackground(request, resident_, *route.tone_mapping)));
  PicturePasses::Job job{
      request,
      size,
      route,
      *plan,
      hdr,
      std::ranges::any_of(labels, [](const auto& label) { return label.panel->depth_test; }),
      floor,
      occluders ? occluders->sets() : 0,
      [&](size_t set) { Occlude(*occluders, set); },
      averages_light,
      request.sensor && !view.supersampled && !view.see_through && !floor && !fog &&
          !request.style.has_lines() && SensesAllOf(*plan, resident_.items()),
      (setup_.features & batch::kContactShadows) != 0,
      view.scale,
      effort_.quick};
  if (fog) {
    const ToneMapping mapping = route.tone_mapping.value_or(ToneMapping());
    job.lit_fog = resources_.fog_pass.Draw(
        *fog, setup_, resident_, FogIsBackground(request, resident_, mapping) ? mapping.gain : 1);
    draw_stats_.moving |= fog->drifts;
    draw_stats_.dropped_lights += fog->dropped_lights;
  }
  return ViewImage{DrawChanges(job),
                   request.pane,
                   viewpoint,
                   job.post.fxaa,
                   std::move(labels),
                   scene::FadeAt(viewpoint, tick),
                   HasEffects(job.post.rest)};
}

std::optional<CameraImage> FrameRenderer::DrawCamera(const CameraRequest& request) {
  CameraImage image{request.pane};
  if (const std::optional<wire::LensModel>& model = request.viewpoint.lens.intrinsics)
    image.lens = resources_.lens_maps.For(*model, request.pane.size);
  for (size_t i = 0; i < (image.lens != nullptr ? image.lens->faces().size() : 1); ++i) {
    FaceRequest face{request, request.viewpoint.rotation};
    if (image.lens != nullptr) {
      face.viewpoint = LensMap::ViewpointOf(image.lens->faces()[i], request.viewpoint);
      face.pane.size = image.lens->faces()[i].size;
      face.oversampling = image.lens->oversampling();
    }
    if (request.state != nullptr) face.history = &request.state->at(i).history;
    if (request.caches) face.cached = &request.state->at(i).cached;
    std::optional<ViewImage> drawn = DrawFace(face);
    if (!drawn) return std::nullopt;
    image.faces.push_back(*std::move(drawn));
  }
  return image;
}

std::optional<CameraImage> FrameRenderer::Draw(const CameraRequest& request) {
  return DrawFeeds(request) ? DrawCamera(request) : std::nullopt;
}

}  // namespace scenecast::render
