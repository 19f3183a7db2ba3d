#include "server/render/shooter.h"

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

Shooter::Shooter(Equipment& equipment, ResidentScene& resident, scene::Quality quality,
                 UploadBudget& budget)
    : equipment_(equipment),
      resident_(resident),
      quality_(quality),
      budget_(budget),
      lights_(batch::LightsOf(resident.replica(), quality)),
      probes_(ProbesOf(resident.replica())) {
  equipment.painter.Begin(resident);
  std::set<const assets::Image*> images;
  for (const batch::PlacedLight& light : lights_.shining) images.insert(light.texture.get());
  images.erase(nullptr);
  resident.gallery().Fit(probes_, std::min(images.size(), batch::kMostOwnLocalLights));
  findings_.moving = resident.replica().moving();
}

batch::Outlook Shooter::OutlookOf(const scene::Viewpoint& viewpoint, image::Size size) const {
  return {viewpoint, size, std::nullopt,
          static_cast<double>(resident_.source().services().limits.max_particle_overdraw)};
}

const batch::FramePlan* Shooter::Stage(const scene::Viewpoint& viewpoint, image::Size size,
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
                   resident_.pieces().palette().has_shaders();
  staging_ = {OutlookOf(viewpoint, size), batch::PlanLights(lights.shining, own, viewpoint, size)};
  const batch::LightPlan& plan = staging_.lights;
  resident_.lights().Show(plan.clustered, viewpoint.position);
  resident_.lights().Surround(settings.ambient, surroundings, by_default);
  batch::Outlook& outlook = staging_.outlook;
  for (const batch::PlacedLight& light : plan.clustered) {
    if (light.shadow) outlook.sun = light.axis();
  }
  Lighting lighting{.features = own ? lights.features | more | batch::kOwnLights : 0,
                    .radians = surroundings.radians};
  if (own) {
    batch::ShadowPlan& shadows = staging_.shadows;
    shadows = batch::PlanShadows(plan.own, resident_.pieces(), outlook,
                                 for_probe ? std::bit_ceil(4 * size.width) : 4096);
    equipment_.shadows.Draw(shadows, outlook, budget_);
    lighting.shadows = equipment_.shadows.texture();
    lighting.table = TableOf(plan.own,
                             resident_.gallery().Hang(plan.own, equipment_.canvas,
                                                      equipment_.painter.textures(), budget_),
                             shadows, std::span(probes_).first(for_probe ? 0 : probes_.size()),
                             sky.air().value_or(Air()), viewpoint.position);
  }
  staging_.features = lighting.features;
  staging_.table = lighting.table;
  const bool contact = (lighting.features & batch::kContactShadows) != 0;
  const batch::FramePlan& planned =
      equipment_.painter.Prepare(outlook, outlook, std::move(lighting), budget_);
  needs_receivers_ = contact || planned.Projects();
  findings_.moving |= planned.animated || (planned.sways && settings.wind.frequency > 0);
  findings_.coarse |= planned.coarse;
  findings_.thinned |= planned.thinned;
  return budget_.backlog() == 0 ? &planned : nullptr;
}

TargetRef Shooter::DrawReceivers(image::Size size, bool wanted, const glm::dvec2& jitter) {
  if (!wanted && !needs_receivers_) return nullptr;
  TargetRef receivers =
      equipment_.canvas.targets().Take(size, Format::RGBA32F, /*with_depth=*/true);
  equipment_.painter.Paint(Pass::kReceivers, SheetOf(*receivers), {.jitter = jitter});
  return receivers;
}

bool Shooter::CaptureProbes(bool still) {
  const auto draw = [&](const scene::Viewpoint& viewpoint, Sheet sheet) {
    if (Stage(viewpoint, sheet.size, /*for_probe=*/true) == nullptr) return false;
    const TargetRef receivers = DrawReceivers(sheet.size, false);
    sheet.clear = glm::vec4(resident_.replica().settings().background, 1);
    equipment_.painter.Paint(Pass::kColor, sheet, {.receivers = TextureOf(receivers)});
    return true;
  };
  Gallery& gallery = resident_.gallery();
  return std::ranges::all_of(probes_, [&](const PlacedProbe& probe) {
    return gallery.IsCurrent(probe, resident_.version(), still) ||
           gallery.Capture(probe, resident_.version(), equipment_.canvas, draw);
  });
}

bool Shooter::DrawFeeds(const Order& order) {
  if (!resident_.pieces().palette().has_feeds()) return true;
  // Those of earlier cameras are put aside, so that none shows in another.
  Painter::Feeds feeds = std::exchange(equipment_.painter.feeds(), {});
  resident_.Face(order.viewpoint.position);
  const batch::Gathered seen =
      batch::Gather(resident_.pieces(), OutlookOf(order.viewpoint, order.size), /*thrifty=*/false);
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
  equipment_.painter.feeds() = std::move(feeds);
  return true;
}

Print Shooter::DrawOnce(const Order& order, const scene::Post& post, const glm::dvec2& jitter,
                        bool depth, TargetRef& receivers) {
  receivers = nullptr;
  receivers = DrawReceivers(order.size, depth, jitter);
  const auto paint = [&](const scene::Post& effects, bool with_alpha) {
    const bool encoded = NeedsFilamentPost(effects);
    Print print{equipment_.canvas.targets().Take(
                    order.size, encoded ? Format::RGBA8 : Format::SRGB8_A8, !encoded),
                encoded};
    const glm::vec4 background =
        order.transparent ? glm::vec4(0) : glm::vec4(resident_.replica().settings().background, 1);
    equipment_.painter.Paint(
        Pass::kColor, SheetOf(*print.target, background),
        {TextureOf(receivers), jitter, &effects, with_alpha, order.transparent});
    return print;
  };
  if (!order.transparent || (!post.focus && !post.bloom)) return paint(post, order.transparent);
  // These two spread light and not alpha.
  const Print light = paint(post, false);
  return {equipment_.darkroom.Matte(*light.target,
                                    *paint({.fxaa = post.fxaa, .msaa = post.msaa}, true).target)};
}

Print Shooter::DrawSmoothly(const Order& order, const scene::Post& post, bool depth,
                            TargetRef& receivers) {
  History* history = order.history;
  TargetRef mixed;
  if (history != nullptr && history->picture != nullptr && history->picture->size == order.size) {
    const Print next = DrawOnce(order, post, JitterOf(history->frames), /*depth=*/true, receivers);
    mixed = equipment_.darkroom.Continue(*history, next, order.viewpoint, *receivers);
    findings_.unsettled = true;
  } else {
    // The last is the nearest to the middle of the pixel, and leaves its depth.
    for (size_t count = 1; count <= kJitters; ++count) {
      const Print next =
          DrawOnce(order, post, JitterOf(count), depth && count == kJitters, receivers);
      mixed = equipment_.darkroom.Average(mixed, next, count);
    }
  }
  if (history != nullptr) *history = {mixed, order.viewpoint, history->frames + 1};
  return {mixed};
}

void Shooter::Develop(const Order& order, const scene::Post& post, bool with_depth,
                      const std::optional<batch::Rectangle>& only, Negative& negative) {
  Canvas& canvas = equipment_.canvas;
  if (only) equipment_.painter.Focus(*only);
  const bool depth = with_depth || AnyEffect(post, &assets::ShaderCode::reads_depth);
  TargetRef receivers;
  Print print = post.taa ? DrawSmoothly(order, post, depth, receivers)
                         : DrawOnce(order, post, {}, depth, receivers);
  TargetRef emissive;
  if (post.glow) {
    emissive = canvas.targets().Take(order.size, Format::RGBA16F, /*with_depth=*/true);
    equipment_.painter.Paint(Pass::kGlow, SheetOf(*emissive), {.receivers = TextureOf(receivers)});
  }
  const TargetRef finished =
      equipment_.darkroom.Finish(std::move(print), post, emissive, receivers, order.transparent,
                                 resident_.replica().position().tick);
  canvas.ReadInto(*finished, only, negative.rgba);
  if (with_depth) canvas.ReadInto(*receivers, only, negative.depth);
  if (order.identities) {
    const TargetRef target = canvas.targets().Take(order.size, Format::RG32F, /*with_depth=*/true);
    equipment_.painter.Paint(Pass::kIdentity, SheetOf(*target),
                             {.receivers = TextureOf(receivers)});
    canvas.ReadInto(*target, only, negative.identities);
  }
}

Negative Shooter::Retouch(const Order& order, const batch::FramePlan& plan, const scene::Post& post,
                          bool with_depth) {
  const batch::PieceStore& pieces = resident_.pieces();
  std::optional<Circumstances> circumstances;
  if (order.plate != nullptr && !HasEffects(post))
    circumstances = CircumstancesOf(staging_, plan, resident_.replica(), pieces.palette());
  if (!circumstances) {
    if (order.plate != nullptr) *order.plate = nullptr;
    Negative negative;
    Develop(order, post, with_depth, std::nullopt, negative);
    return negative;
  }
  for (const bool option : {order.transparent, order.identities, with_depth})
    circumstances->bytes.push_back(option ? 1 : 0);
  *order.plate = resident_.plates().For(*std::move(circumstances));
  Plate& plate = **order.plate;
  const auto changes = plate.drawn_at ? pieces.changes().Since(*plate.drawn_at) : std::nullopt;
  const std::optional<batch::Region> region =
      changes ? batch::DamageOf(*changes, plan, staging_.outlook, plate.circumstances.shadows)
              : std::nullopt;
  if (region) {
    findings_.partial = true;
    equipment_.painter.Confine(*region);
    needs_receivers_ = plan.Projects();
    for (const batch::Rectangle& part : *region)
      Develop(order, post, with_depth, part, plate.negative);
  } else {
    Develop(order, post, with_depth, std::nullopt, plate.negative);
  }
  plate.drawn_at = pieces.changes().end();
  return plate.negative;
}

std::optional<Shooter::Exposure> Shooter::Expose(const Order& order) {
  const batch::FramePlan* plan = Stage(order.viewpoint, order.size, /*for_probe=*/false);
  if (plan == nullptr) return std::nullopt;
  findings_.draws += plan->draws.size();
  findings_.pieces += plan->pieces;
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
  overlay::DrawPanels(labels, negative.depth, equipment_.typesetter, exposure.color);
  overlay::Cover(scene::FadeAt(order.viewpoint, tick), exposure.color);
  return exposure;
}

std::optional<Shooter::Exposure> Shooter::Shoot(const Order& order) {
  return DrawFeeds(order) ? Expose(order) : std::nullopt;
}

}  // namespace scenecast::render
