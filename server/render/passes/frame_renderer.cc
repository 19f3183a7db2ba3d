#include "server/render/passes/frame_renderer.h"

#include "server/overlay/compositor.h"
#include "server/scene/viewpoint.h"

namespace scenecast::render {
namespace {

// A shot's patches could otherwise ask for hundreds.
constexpr size_t kMostFeeds = 64;

bool AnyEffect(const scene::Post& post, bool assets::ShaderCode::*trait) {
  return std::ranges::any_of(post.effects,
                             [&](const assets::ShaderUse& use) { return (*use.code).*trait; });
}

}  // namespace

FrameRenderer::FrameRenderer(RenderResources& resources, ResidentScene& resident,
                             scene::Quality quality, UploadBudget& budget)
    : resources_(resources),
      resident_(resident),
      quality_(quality),
      budget_(budget),
      lights_(batch::LightsOf(resident.replica(), quality)),
      probes_(ProbesOf(resident.replica())) {
  resources.scene_pass.Begin(resident);
  std::set<const assets::Image*> images;
  for (const batch::PlacedLight& light : lights_.shining) images.insert(light.texture.get());
  images.erase(nullptr);
  resident.atlas().Fit(probes_, std::min(images.size(), batch::kMostOwnLocalLights));
  findings_.moving = resident.replica().moving();
}

batch::CullView FrameRenderer::CullViewOf(const scene::Viewpoint& viewpoint,
                                          image::Size size) const {
  return {viewpoint, size, std::nullopt,
          static_cast<double>(resident_.source().services().limits.max_particle_overdraw)};
}

const batch::FramePlan* FrameRenderer::Stage(const scene::Viewpoint& viewpoint, image::Size size,
                                             bool for_probe) {
  const scene::Settings& settings = resident_.replica().settings();
  findings_.moving |= resident_.Face(viewpoint.position);
  // A capture is kept for views of any quality.
  batch::SceneLights lights =
      for_probe ? batch::LightsOf(resident_.replica(), scene::Quality::kDraft) : lights_;
  SkySystem& sky = resident_.sky();
  sky.Update(settings.sky, viewpoint, lights.shining, for_probe, budget_);
  const scene::Surroundings surroundings =
      settings.surroundings.panorama != nullptr ? settings.surroundings : sky.surroundings();
  const bool by_default = !lights.any && !settings.ambient && surroundings.panorama == nullptr;
  if (by_default) lights.shining.push_back(DefaultLight(viewpoint));

  const uint32_t more =
      (probes_.empty() ? 0U : batch::kProbes) | (sky.air() ? batch::kAerialPerspective : 0U);
  const bool own = (lights.features & batch::kOwnLights) != 0 || more != 0 ||
                   resident_.items().palette().has_shaders();
  staging_ = {CullViewOf(viewpoint, size), batch::PlanLights(lights.shining, own, viewpoint, size)};
  const batch::LightPlan& plan = staging_.lights;
  resident_.lights().Show(plan.clustered, viewpoint.position);
  resident_.lights().Surround(settings.ambient, surroundings, by_default);
  batch::CullView& view = staging_.view;
  for (const batch::PlacedLight& light : plan.clustered) {
    if (light.shadow) view.sun = light.axis();
  }
  Lighting lighting{.features = own ? lights.features | more | batch::kOwnLights : 0,
                    .radians = surroundings.radians};
  if (own) {
    batch::ShadowPlan& shadows = staging_.shadows;
    shadows = batch::PlanShadows(plan.own, resident_.items(), view,
                                 for_probe ? std::bit_ceil(4 * size.width) : 4096);
    resources_.shadows.Draw(shadows, view, budget_);
    lighting.shadows = resources_.shadows.texture();
    lighting.table =
        TableOf(plan.own,
                resident_.atlas().PlaceImages(plan.own, resources_.executor,
                                              resources_.scene_pass.textures(), budget_),
                shadows, std::span(probes_).first(for_probe ? 0 : probes_.size()),
                sky.air().value_or(Air()), viewpoint.position);
  }
  staging_.features = lighting.features;
  staging_.table = lighting.table;
  const bool contact = (lighting.features & batch::kContactShadows) != 0;
  const batch::FramePlan& planned =
      resources_.scene_pass.Prepare(view, view, std::move(lighting), budget_);
  needs_receivers_ = contact || planned.Projects();
  findings_.moving |= planned.animated || (planned.sways && settings.wind.frequency > 0);
  findings_.coarse |= planned.coarse;
  findings_.thinned |= planned.thinned;
  return budget_.backlog() == 0 ? &planned : nullptr;
}

TargetRef FrameRenderer::DrawReceivers(image::Size size, bool wanted, const glm::dvec2& jitter) {
  if (!wanted && !needs_receivers_) return nullptr;
  TargetRef receivers =
      resources_.executor.targets().Take(size, Format::RGBA32F, /*with_depth=*/true);
  resources_.scene_pass.Paint(Pass::kReceivers, ViewportOf(*receivers), {.jitter = jitter});
  return receivers;
}

bool FrameRenderer::CaptureProbes(bool still) {
  const auto draw = [&](const scene::Viewpoint& viewpoint, Viewport viewport) {
    if (Stage(viewpoint, viewport.size, /*for_probe=*/true) == nullptr) return false;
    const TargetRef receivers = DrawReceivers(viewport.size, false);
    viewport.clear = glm::vec4(resident_.replica().settings().background, 1);
    resources_.scene_pass.Paint(Pass::kColor, viewport, {.receivers = TextureOf(receivers)});
    return true;
  };
  ProbeAtlas& atlas = resident_.atlas();
  return std::ranges::all_of(probes_, [&](const PlacedProbe& probe) {
    return atlas.IsCurrent(probe, resident_.version(), still) ||
           atlas.Capture(probe, resident_.version(), resources_.executor, draw);
  });
}

bool FrameRenderer::DrawFeeds(const Order& order) {
  if (!resident_.items().palette().has_feeds()) return true;
  // Those of earlier cameras are put aside, so that none shows in another.
  ScenePass::Feeds feeds = std::exchange(resources_.scene_pass.feeds(), {});
  resident_.Face(order.viewpoint.position);
  const batch::Gathered seen =
      batch::Gather(resident_.items(), CullViewOf(order.viewpoint, order.size), /*thrifty=*/false);
  for (const batch::Gathered::Batch& batch : seen.batches) {
    for (size_t slot = 0; batch.state.textured != nullptr && slot < assets::kMaps; ++slot) {
      const assets::Image* image = batch.state.textured->maps[slot].image.get();
      if (image == nullptr || !image->feed || feeds.contains(image) || feeds.size() == kMostFeeds)
        continue;
      const scene::Pane pane{.size = image->feed->size, .camera = image->feed->camera};
      const scene::Viewpoint viewpoint = scene::ChooseViewpoint(
          resident_.replica(), pane, [&] { return resident_.FramedBounds(); });
      std::optional<Exposure> exposure =
          Expose({scene::Shaken(viewpoint, resident_.replica().position().tick), pane.size});
      if (!exposure) return false;
      feeds[image] =
          std::make_shared<const assets::Image>(assets::Image{std::move(exposure->color)});
    }
  }
  resources_.scene_pass.feeds() = std::move(feeds);
  return true;
}

ColorTarget FrameRenderer::DrawOnce(const Order& order, const scene::Post& post,
                                    const glm::dvec2& jitter, bool depth, TargetRef& receivers) {
  receivers = nullptr;
  receivers = DrawReceivers(order.size, depth, jitter);
  const auto paint = [&](const scene::Post& effects, bool with_alpha) {
    const bool encoded = NeedsFilamentPost(effects);
    ColorTarget print{resources_.executor.targets().Take(
                          order.size, encoded ? Format::RGBA8 : Format::SRGB8_A8, !encoded),
                      encoded};
    const glm::vec4 background =
        order.transparent ? glm::vec4(0) : glm::vec4(resident_.replica().settings().background, 1);
    resources_.scene_pass.Paint(
        Pass::kColor, ViewportOf(*print.target, background),
        {TextureOf(receivers), jitter, &effects, with_alpha, order.transparent});
    return print;
  };
  if (!order.transparent || (!post.focus && !post.bloom)) return paint(post, order.transparent);
  // These two spread light and not alpha.
  const ColorTarget light = paint(post, false);
  return {resources_.post_processor.Matte(
      *light.target, *paint({.fxaa = post.fxaa, .msaa = post.msaa}, true).target)};
}

ColorTarget FrameRenderer::DrawSmoothly(const Order& order, const scene::Post& post, bool depth,
                                        TargetRef& receivers) {
  History* history = order.history;
  TargetRef mixed;
  if (history != nullptr && history->picture != nullptr && history->picture->size == order.size) {
    const ColorTarget next =
        DrawOnce(order, post, JitterOf(history->frames), /*depth=*/true, receivers);
    mixed = resources_.post_processor.Continue(*history, next, order.viewpoint, *receivers);
    findings_.unsettled = true;
  } else {
    // The last is the nearest to the middle of the pixel, and leaves its depth.
    for (size_t count = 1; count <= kJitters; ++count) {
      const ColorTarget next =
          DrawOnce(order, post, JitterOf(count), depth && count == kJitters, receivers);
      mixed = resources_.post_processor.Average(mixed, next, count);
    }
  }
  if (history != nullptr) *history = {mixed, order.viewpoint, history->frames + 1};
  return {mixed};
}

void FrameRenderer::Develop(const Order& order, const scene::Post& post, bool with_depth,
                            const std::optional<batch::Rectangle>& only, Negative& negative) {
  PassExecutor& executor = resources_.executor;
  if (only) resources_.scene_pass.Focus(*only);
  const bool depth = with_depth || AnyEffect(post, &assets::ShaderCode::reads_depth);
  TargetRef receivers;
  ColorTarget print = post.taa ? DrawSmoothly(order, post, depth, receivers)
                               : DrawOnce(order, post, {}, depth, receivers);
  TargetRef emissive;
  if (post.glow) {
    emissive = executor.targets().Take(order.size, Format::RGBA16F, /*with_depth=*/true);
    resources_.scene_pass.Paint(Pass::kGlow, ViewportOf(*emissive),
                                {.receivers = TextureOf(receivers)});
  }
  const TargetRef finished =
      resources_.post_processor.Finish(std::move(print), post, emissive, receivers,
                                       order.transparent, resident_.replica().position().tick);
  executor.ReadInto(*finished, only, negative.rgba);
  if (with_depth) executor.ReadInto(*receivers, only, negative.depth);
  if (order.identities) {
    const TargetRef target =
        executor.targets().Take(order.size, Format::RG32F, /*with_depth=*/true);
    resources_.scene_pass.Paint(Pass::kIdentity, ViewportOf(*target),
                                {.receivers = TextureOf(receivers)});
    executor.ReadInto(*target, only, negative.identities);
  }
}

Negative FrameRenderer::Retouch(const Order& order, const batch::FramePlan& plan,
                                const scene::Post& post, bool with_depth) {
  const batch::ItemStore& items = resident_.items();
  std::optional<FrameCacheKey> key;
  if (order.cached != nullptr && !HasEffects(post))
    key = FrameCacheKeyOf(staging_, plan, resident_.replica(), items.palette());
  if (!key) {
    if (order.cached != nullptr) *order.cached = nullptr;
    Negative negative;
    Develop(order, post, with_depth, std::nullopt, negative);
    return negative;
  }
  for (const bool option : {order.transparent, order.identities, with_depth})
    key->bytes.push_back(option ? 1 : 0);
  *order.cached = resident_.frames().For(*std::move(key));
  CachedFrame& cached = **order.cached;
  const auto changes = cached.drawn_at ? items.changes().Since(*cached.drawn_at) : std::nullopt;
  const std::optional<batch::Region> region =
      changes ? batch::DamageOf(*changes, plan, staging_.view, cached.key.shadows) : std::nullopt;
  if (region) {
    findings_.partial = true;
    resources_.scene_pass.Confine(*region);
    needs_receivers_ = plan.Projects();
    for (const batch::Rectangle& part : *region)
      Develop(order, post, with_depth, part, cached.negative);
  } else {
    Develop(order, post, with_depth, std::nullopt, cached.negative);
  }
  cached.drawn_at = items.changes().end();
  return cached.negative;
}

std::optional<FrameRenderer::Exposure> FrameRenderer::Expose(const Order& order) {
  const batch::FramePlan* plan = Stage(order.viewpoint, order.size, /*for_probe=*/false);
  if (plan == nullptr) return std::nullopt;
  findings_.draws += plan->draws.size();
  findings_.items += plan->items;
  const uint64_t tick = resident_.replica().position().tick;
  const scene::Post post = scene::AtQuality(order.viewpoint.lens.post.get(), quality_);
  findings_.moving |= scene::ShakesOrFadesAfter(order.viewpoint, tick) ||
                      AnyEffect(post, &assets::ShaderCode::animated);
  const std::vector<overlay::PlacedPanel> labels =
      overlay::LabelsOf(resident_.replica(), order.viewpoint, order.size);
  const bool hides_labels =
      std::ranges::any_of(labels, [](const auto& label) { return label.panel->depth_test; });
  if (!post.taa && order.history != nullptr) *order.history = {};

  Negative negative = Retouch(order, *plan, post, hides_labels);
  Exposure exposure{{order.size, std::move(negative.rgba)}, std::move(negative.identities)};
  if (order.transparent) {
    overlay::Straighten(exposure.color);
  } else if (HasEffects(post)) {
    // Effects may leave anything there.
    for (size_t i = 3; i < exposure.color.rgba.size(); i += 4) exposure.color.rgba[i] = 255;
  }
  overlay::DrawPanels(labels, negative.depth, resources_.typesetter, exposure.color);
  overlay::Cover(scene::FadeAt(order.viewpoint, tick), exposure.color);
  return exposure;
}

std::optional<FrameRenderer::Exposure> FrameRenderer::Shoot(const Order& order) {
  return DrawFeeds(order) ? Expose(order) : std::nullopt;
}

}  // namespace scenecast::render
